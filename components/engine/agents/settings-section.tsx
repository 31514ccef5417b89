"use client";

import { useQueryClient } from "@tanstack/react-query";
import { Button } from "@/components/shared/ui/button";
import { Field, Select } from "@/components/shared/ui/field";
import { Form, FormActions, FormError } from "@/components/shared/ui/form";
import { SecondsInput, toMs, toSeconds } from "@/components/shared/ui/seconds";
import { Section } from "@/components/shared/ui/section";
import { toast } from "@/components/shared/ui/toast";
import { useDraftState } from "@/components/shared/ui/use-draft";
import { useCommand } from "@/components/shared/use-command";
import { configureAgentAction } from "@/lib/actions/engine";
import { phases } from "@/lib/client/engine/burn";
import { agentQuery } from "@/lib/client/engine/queries";
import { useDenial } from "@/lib/client/shared/viewer";
import type { AgentDetail } from "@/lib/contract/engine/fleet";
import { budgetOf, totalOf } from "@/lib/domain/engine/model/budget";
import { formatDuration } from "@/lib/domain/shared/format";
import type { AgentSettings, Budget } from "@/sdk/src/protocol";

type Overrides = { [Name in keyof AgentSettings]?: AgentSettings[Name] | null };

const noOverrides: Overrides = { budget: null, overrun: null, gapWarnMs: null, resumeTimeoutMs: null };

type BudgetText = Record<"total" | (typeof phases)[number], string>;

/**
 * The fields that the viewer has edited. The others show the server's values and are not sent, so that saving does not
 * undo a colleague's change to them.
 */
interface Draft {
  budget?: BudgetText;
  overrun?: AgentSettings["overrun"];
  gapWarn?: string;
  resumeTimeout?: string;
}

function textOf(budget: Budget): BudgetText {
  const { signalMs, drainMs, checkpointMs } = budget;
  return {
    total: toSeconds(totalOf(budget)),
    signal: toSeconds(signalMs),
    drain: toSeconds(drainMs),
    checkpoint: toSeconds(checkpointMs),
  };
}

function budgetIn({ signal, drain, checkpoint }: BudgetText): Budget {
  return { signalMs: toMs(signal), drainMs: toMs(drain), checkpointMs: toMs(checkpoint) };
}

function changesIn({ budget, overrun, gapWarn, resumeTimeout }: Draft): Overrides {
  return {
    ...(budget && { budget: budgetIn(budget) }),
    ...(overrun && { overrun }),
    ...(gapWarn && { gapWarnMs: toMs(gapWarn) }),
    ...(resumeTimeout && { resumeTimeoutMs: toMs(resumeTimeout) }),
  };
}

export function SettingsSection({ agent: { name, settings, defaults, overrides } }: { agent: AgentDetail }) {
  const draftName = `settings ${name}`;
  const [draft, setDraft] = useDraftState<Draft>("settings", {}, draftName);
  const client = useQueryClient();
  const denial = useDenial("operate");
  const { send, pending, error } = useCommand(configureAgentAction, {
    inlineError: true,
    onDone(saved) {
      client.setQueryData(agentQuery(name).queryKey, (agent) => agent && { ...agent, settings: saved });
      setDraft({});
      toast("Saved. Pauses under way keep the budget that they started with.");
    },
  });
  const edit = (change: Draft) => setDraft({ ...draft, ...change });
  const budget = draft.budget ?? textOf(settings.budget);
  const editTotal = (total: string) => edit({ budget: { ...textOf(budgetOf(toMs(total))), total } });
  const editShares = (shares: BudgetText) =>
    edit({ budget: { ...shares, total: toSeconds(totalOf(budgetIn(shares))) } });

  return (
    <Section title="Settings" description="These override the settings in the agent's code.">
      <Form draft={draftName} onSubmit={() => send({ agent: name, ...changesIn(draft) })}>
        <fieldset disabled={denial !== undefined} className="grid min-w-0 grid-cols-3 gap-x-3 gap-y-4">
          <Field
            label="Pause budget (s)"
            className="col-span-3"
            hint={`The time allowed from a pause request until a run has stopped. Changing it divides it again among the three phases below. Default: ${formatDuration(totalOf(defaults.budget))}.`}
          >
            <SecondsInput value={budget.total} onChange={(event) => editTotal(event.target.value)} />
          </Field>
          {phases.map((phase) => (
            <Field key={phase} label={`${phase.charAt(0).toUpperCase()}${phase.slice(1)} (s)`}>
              <SecondsInput
                value={budget[phase]}
                onChange={(event) => editShares({ ...budget, [phase]: event.target.value })}
              />
            </Field>
          ))}
          <Field
            label="When the drain overruns"
            className="col-span-3"
            hint={`Aborted effects become unknown, and block the run. Default: ${defaults.overrun}.`}
          >
            <Select
              value={draft.overrun ?? settings.overrun}
              onChange={(event) => edit({ overrun: event.target.value === "abort" ? "abort" : "wait" })}
            >
              <option value="wait">Wait, and show it as overdue</option>
              <option value="abort">Abort the effects in flight</option>
            </Select>
          </Field>
          <Field
            label="Gap threshold (s)"
            className="col-span-3"
            hint={`Warn when this much work is unsaved. Default: ${formatDuration(defaults.gapWarnMs)}.`}
          >
            <SecondsInput
              value={draft.gapWarn ?? toSeconds(settings.gapWarnMs)}
              onChange={(event) => edit({ gapWarn: event.target.value })}
            />
          </Field>
          <Field
            label="Resume time-out (s)"
            className="col-span-3"
            hint={`A resume with no progress by then has failed. Default: ${formatDuration(defaults.resumeTimeoutMs)}.`}
          >
            <SecondsInput
              value={draft.resumeTimeout ?? toSeconds(settings.resumeTimeoutMs)}
              onChange={(event) => edit({ resumeTimeout: event.target.value })}
            />
          </Field>
        </fieldset>
        <FormError error={error} />
        <FormActions>
          <Button
            variant="ghost"
            disabledReason={denial ?? (Object.keys(overrides).length === 0 ? "The defaults are in force." : undefined)}
            onClick={() => send({ agent: name, ...noOverrides })}
          >
            Use the defaults
          </Button>
          <Button
            type="submit"
            variant="primary"
            pending={pending}
            disabledReason={denial ?? (Object.keys(draft).length === 0 ? "Nothing has changed." : undefined)}
          >
            Save
          </Button>
        </FormActions>
      </Form>
    </Section>
  );
}
