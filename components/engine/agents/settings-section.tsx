"use client";

import { useQueryClient } from "@tanstack/react-query";
import { Button } from "@/components/shared/ui/button";
import { Conflict } from "@/components/shared/ui/conflict";
import { Field, Select } from "@/components/shared/ui/field";
import { Form, FormActions, FormError } from "@/components/shared/ui/form";
import { SecondsInput, toMs, toSeconds } from "@/components/shared/ui/seconds";
import { Section } from "@/components/shared/ui/section";
import { toast } from "@/components/shared/ui/toast";
import { useDiscard, useDraftState, useHasDraft } from "@/components/shared/ui/use-draft";
import { useCommand } from "@/components/shared/use-command";
import { configureAgentAction } from "@/lib/actions/engine";
import { agentQuery } from "@/lib/client/engine/queries";
import { changesTo } from "@/lib/client/shared/changes";
import { useDenial } from "@/lib/client/shared/viewer";
import type { AgentDetail } from "@/lib/contract/engine/fleet";
import { budgetOf, totalOf } from "@/lib/domain/engine/model/budget";
import { phases } from "@/lib/domain/engine/views/burn";
import { isOnlyAttached } from "@/lib/domain/engine/views/dashboard";
import { formatDuration } from "@/lib/domain/shared/format";
import type { AgentSettings, Budget } from "@/sdk/src/protocol";

type Overrides = { [Name in keyof AgentSettings]?: AgentSettings[Name] | null };

const noOverrides: Overrides = { budget: null, overrun: null, gapWarnMs: null, resumeTimeoutMs: null };

type BudgetText = Record<"total" | (typeof phases)[number], string>;

const overrunWords: Record<string, string> = {
  wait: "Wait, and show it as overdue",
  abort: "Abort the effects in flight",
};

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

function describeBudget({ total, signal, drain, checkpoint }: BudgetText): string {
  return `${total} s: signal ${signal} s, drain ${drain} s, checkpoint ${checkpoint} s`;
}

export function SettingsSection({ agent }: { agent: AgentDetail }) {
  const { name, settings, defaults, overrides } = agent;
  const hasWorkers = !isOnlyAttached(agent);
  const choices = hasWorkers ? overrunWords : { ...overrunWords, abort: "Stop waiting for the effects" };
  const draft = `settings ${name}`;
  const [budget, setBudget] = useDraftState("budget", textOf(settings.budget), draft);
  const hasDraft = useHasDraft(draft);
  const discard = useDiscard(draft);
  const client = useQueryClient();
  const denial = useDenial("operate");
  const { send, pending, error } = useCommand(configureAgentAction, {
    inlineError: true,
    onDone(saved) {
      client.setQueryData(agentQuery(name).queryKey, (known) => known && { ...known, settings: saved });
      toast("Saved. Pauses under way keep the budget that they started with.");
    },
  });
  const editTotal = (total: string) => setBudget({ ...textOf(budgetOf(toMs(total))), total });
  const editShares = (shares: BudgetText) => setBudget({ ...shares, total: toSeconds(totalOf(budgetIn(shares))) });
  function submit(field: (name: string) => string) {
    const edited: AgentSettings = {
      budget: budgetIn(budget),
      overrun: field("overrun") === "abort" ? "abort" : "wait",
      gapWarnMs: hasWorkers ? toMs(field("gapWarnMs")) : settings.gapWarnMs,
      resumeTimeoutMs: hasWorkers ? toMs(field("resumeTimeoutMs")) : settings.resumeTimeoutMs,
    };
    return send({ agent: name, ...changesTo(settings, edited) });
  }
  async function restoreDefaults() {
    if (await send({ agent: name, ...noOverrides, expected: settings })) discard();
  }

  return (
    <Section title="Settings" description={hasWorkers && "These override the settings in the agent's code."}>
      <Form draft={draft} edits={{ command: "configureAgent", id: name }} onSubmit={submit}>
        <fieldset disabled={denial !== undefined} className="grid min-w-0 grid-cols-3 gap-x-3 gap-y-4">
          <Field
            label="Pause budget (s)"
            path="budget"
            className="col-span-3"
            hint={`The time allowed from a pause request until a run has stopped.${hasWorkers ? " Changing it divides it again among the three phases below." : ""} Default: ${formatDuration(totalOf(defaults.budget))}.`}
          >
            <SecondsInput value={budget.total} onChange={(event) => editTotal(event.target.value)} />
          </Field>
          {hasWorkers &&
            phases.map((phase) => (
              <Field
                key={phase}
                path={`budget.${phase}Ms`}
                label={`${phase.charAt(0).toUpperCase()}${phase.slice(1)} (s)`}
              >
                <SecondsInput
                  value={budget[phase]}
                  onChange={(event) => editShares({ ...budget, [phase]: event.target.value })}
                />
              </Field>
            ))}
          <Conflict field="budget" saved={textOf(settings.budget)} describe={describeBudget} />
          <Field
            label="When the drain overruns"
            describe={(choice) => choices[choice] ?? choice}
            className="col-span-3"
            hint={
              hasWorkers
                ? `Aborted effects become unknown, and block the run. Default: ${defaults.overrun}.`
                : `If it is to stop waiting, it does so after ${formatDuration(settings.budget.signalMs + settings.budget.drainMs)}. The effects become unknown, and put the stop in doubt. Default: wait.`
            }
          >
            <Select name="overrun" defaultValue={settings.overrun}>
              {Object.entries(choices).map(([choice, words]) => (
                <option key={choice} value={choice}>
                  {words}
                </option>
              ))}
            </Select>
          </Field>
          {hasWorkers && (
            <>
              <Field
                label="Gap threshold (s)"
                className="col-span-3"
                hint={`Warn when this much work is unsaved. Default: ${formatDuration(defaults.gapWarnMs)}.`}
              >
                <SecondsInput name="gapWarnMs" defaultValue={toSeconds(settings.gapWarnMs)} />
              </Field>
              <Field
                label="Resume time-out (s)"
                className="col-span-3"
                hint={`A resume with no progress by then has failed. Default: ${formatDuration(defaults.resumeTimeoutMs)}.`}
              >
                <SecondsInput name="resumeTimeoutMs" defaultValue={toSeconds(settings.resumeTimeoutMs)} />
              </Field>
            </>
          )}
        </fieldset>
        <FormError error={error} />
        <FormActions>
          <Button
            variant="ghost"
            disabledReason={denial ?? (Object.keys(overrides).length === 0 ? "The defaults are in force." : undefined)}
            onClick={restoreDefaults}
          >
            Use the defaults
          </Button>
          <Button
            type="submit"
            variant="primary"
            pending={pending}
            disabledReason={denial ?? (hasDraft ? undefined : "Nothing has changed.")}
          >
            Save
          </Button>
        </FormActions>
      </Form>
    </Section>
  );
}
