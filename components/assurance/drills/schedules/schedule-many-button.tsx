"use client";

import { clsx } from "clsx";
import { KindFields, readDrillChoice } from "@/components/assurance/drills/shared/drill-fields";
import { noAgentsYet } from "@/components/assurance/drills/shared/run-drill-button";
import { CommandDialog, CommandFooter } from "@/components/shared/command-dialog";
import type { ButtonProps } from "@/components/shared/ui/button";
import { Field, Input, Select } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { toast } from "@/components/shared/ui/toast";
import { useDraftState } from "@/components/shared/ui/use-draft";
import { useCommand } from "@/components/shared/use-command";
import { createSchedulesAction } from "@/lib/actions/assurance";
import { type DrillKind, MAX_SCHEDULED_AT_ONCE } from "@/lib/contract/assurance/codes";
import type { DrillSchedule } from "@/lib/contract/assurance/drill-schedules";
import type { AgentTrust } from "@/lib/contract/assurance/trust";
import type { Spacing } from "@/lib/contract/shared/timing";
import { canProve, whyLeftOut } from "@/lib/domain/assurance/drills/renewal";
import { plural } from "@/lib/domain/shared/format";
import { AgentPicker } from "./agent-picker";
import { BlackoutFields } from "./blackout-fields";
import { CadenceFields } from "./cadence-fields";
import { PlanTable } from "./plan-table";
import { defaultTiming } from "./timing";
import { usePreview } from "./use-preview";

const DRAFT = "schedule many agents";

interface Props {
  agents: AgentTrust[];
  schedules: DrillSchedule[];
}

export function ScheduleManyButton({ agents, schedules, ...button }: Props & ButtonProps) {
  return (
    <CommandDialog
      draft={DRAFT}
      wide
      button={{ disabledReason: agents.length === 0 ? noAgentsYet : undefined, ...button }}
      title="Schedule many agents"
      description="Each agent gets a schedule of its own, at a different time. You can edit each one afterwards."
    >
      {(close) => <ScheduleManyForm agents={agents} schedules={schedules} close={close} />}
    </CommandDialog>
  );
}

function ScheduleManyForm({ agents, schedules, close }: Props & { close(): void }) {
  const [kind, setKind] = useDraftState<DrillKind>("kind", "synthetic", DRAFT);
  const [picked, setPicked] = useDraftState<string[] | null>("agents", null, DRAFT);
  const [timing, setTiming] = useDraftState("timing", defaultTiming(), DRAFT);
  const [spreadBy, setSpreadBy] = useDraftState("spreadBy", "evenly", DRAFT);
  const [gap, setGap] = useDraftState("gap", "15", DRAFT);

  const leftOut = agents.flatMap((subject) => {
    const { agent } = subject;
    const why = whyLeftOut(
      kind,
      subject,
      schedules.filter((each) => each.agent === agent),
    );
    return why ? { agent, ...why } : [];
  });
  const available = agents.filter(({ agent }) => !leftOut.some((each) => each.agent === agent));
  const names = available.map(({ agent }) => agent);
  const unscheduled = available.filter(({ hasSchedule }) => !hasSchedule).map(({ agent }) => agent);
  const chosen = names.filter((name) => (picked ?? unscheduled.slice(0, MAX_SCHEDULED_AT_ONCE)).includes(name));

  // Agents that a kind does not suit are left out above, so the form offers every kind.
  const attached = available.some((each) => each.attached && chosen.includes(each.agent));
  const typical = { hasDrillInput: true, attached, attachedOnly: false };

  const spread: Spacing = spreadBy === "gap" ? { by: "gap", minutes: Number(gap) } : { by: "evenly" };
  const request = { agents: chosen, kind, spread, ...timing };
  const { preview, isOutdated, failure, problemAt } = usePreview("planSchedules", request, chosen.length > 0);
  let whyNotYet: string | undefined;
  if (names.length === 0) whyNotYet = "No agent can be given a schedule of this kind. Choose another kind.";
  else if (chosen.length === 0) whyNotYet = "Choose agents to see when each will be drilled.";
  else if (!failure && (!preview || isOutdated)) whyNotYet = "Working out the times…";
  const { send, pending, error } = useCommand(createSchedulesAction, {
    inlineError: true,
    onDone({ items }) {
      toast(items.length > 0 ? `Scheduled ${plural(items.length, "agent")}.` : "They were all scheduled already.");
      close();
    },
  });

  return (
    <Form draft={DRAFT} onSubmit={(field) => send({ ...request, ...readDrillChoice(field) })}>
      <AgentPicker
        available={names}
        unscheduled={unscheduled}
        leftOut={leftOut}
        chosen={chosen}
        onChange={setPicked}
        problem={problemAt("agents")}
      />
      <div className="grid gap-x-6 gap-y-4 sm:grid-cols-2">
        <div className="flex min-w-0 flex-col gap-4">
          <KindFields kind={kind} onKind={setKind} subject={typical} />
        </div>
        <div className="flex min-w-0 flex-col gap-4">
          <CadenceFields isSpread timing={timing} onChange={setTiming} problemAt={problemAt} />
          <div className="grid grid-cols-2 gap-3">
            <Field label="Spread them">
              <Select value={spreadBy} onChange={({ target }) => setSpreadBy(target.value)}>
                <option value="evenly">Over the {timing.cadence.every}</option>
                <option value="gap">One after another</option>
              </Select>
            </Field>
            {spreadBy === "gap" && (
              <Field label="Minutes apart" path="spread" error={problemAt("spread")}>
                <Input type="number" required min={1} value={gap} onChange={({ target }) => setGap(target.value)} />
              </Field>
            )}
          </div>
          <BlackoutFields timing={timing} onChange={setTiming} problemAt={problemAt} />
        </div>
      </div>
      <div
        aria-busy={isOutdated}
        className={clsx("max-h-64 overflow-y-auto rounded-lg", preview ? "border" : "bg-muted")}
      >
        {preview ? (
          <PlanTable items={preview.items} proofs={canProve(kind, typical) ? agents : []} />
        ) : (
          <p className="px-3 py-2.5 text-ink-soft">{failure ?? whyNotYet}</p>
        )}
      </div>
      <CommandFooter error={error} pending={pending} disabledReason={whyNotYet}>
        Schedule {plural(chosen.length, "agent")}
      </CommandFooter>
    </Form>
  );
}
