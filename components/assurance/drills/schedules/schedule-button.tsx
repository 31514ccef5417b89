"use client";

import { type DrillableAgent, DrillFields, readDrillChoice } from "@/components/assurance/drills/shared/drill-fields";
import { noAgentsYet } from "@/components/assurance/drills/shared/run-drill-button";
import { CommandDialog, CommandFooter } from "@/components/shared/command-dialog";
import type { ButtonProps } from "@/components/shared/ui/button";
import { Conflict } from "@/components/shared/ui/conflict";
import { Form } from "@/components/shared/ui/form";
import { toast } from "@/components/shared/ui/toast";
import { useDraftState } from "@/components/shared/ui/use-draft";
import { useCommand } from "@/components/shared/use-command";
import { createScheduleAction, editScheduleAction } from "@/lib/actions/assurance";
import { changesTo } from "@/lib/client/shared/changes";
import type { DrillSchedule } from "@/lib/contract/assurance/drill-schedules";
import type { Timing } from "@/lib/contract/shared/timing";
import { blackoutsInWords, cadenceInWords } from "@/lib/domain/shared/timing-words";
import { BlackoutFields } from "./blackout-fields";
import { CadenceFields } from "./cadence-fields";
import { NextTimes } from "./next-times";
import { defaultTiming } from "./timing";
import { usePreview } from "./use-preview";

interface Props {
  agents: DrillableAgent[];
  /** The schedule to edit. Without it, the form creates a new one. */
  schedule?: DrillSchedule | undefined;
}

const draftOf = ({ agents, schedule }: Props) =>
  `schedule ${schedule?.id ?? (agents.length === 1 ? agents[0]?.agent : "*")}`;

export function ScheduleButton({ agents, schedule, ...button }: Props & ButtonProps) {
  const subject = agents.length === 1 ? ` of ${agents[0]?.agent}` : "";
  return (
    <CommandDialog
      draft={draftOf({ agents, schedule })}
      wide
      button={{ disabledReason: agents.length === 0 ? noAgentsYet : undefined, ...button }}
      title={schedule ? `Edit this schedule${subject}` : `Schedule drills${subject}`}
      description="A passed live or synthetic drill counts for 35 days as proof that the agent can be paused."
    >
      {(close) => <ScheduleForm agents={agents} schedule={schedule} close={close} />}
    </CommandDialog>
  );
}

function ScheduleForm({ agents, schedule, close }: Props & { close(): void }) {
  const draft = draftOf({ agents, schedule });
  const saved = schedule ?? defaultTiming();
  const [cadence, setCadence] = useDraftState("cadence", saved.cadence, draft);
  const [timeZone, setTimeZone] = useDraftState("timeZone", saved.timeZone, draft);
  const [blackouts, setBlackouts] = useDraftState("blackouts", saved.blackouts, draft);
  const timing = { cadence, timeZone, blackouts };
  function setTiming(changed: Timing) {
    setCadence(changed.cadence);
    setTimeZone(changed.timeZone);
    setBlackouts(changed.blackouts);
  }
  const { preview, failure, problemAt } = usePreview("previewSchedule", timing);
  function onDone({ agent }: DrillSchedule) {
    toast(`Saved the schedule of ${agent}.`);
    close();
  }
  const creating = useCommand(createScheduleAction, { inlineError: true, onDone });
  const editing = useCommand(editScheduleAction, { inlineError: true, onDone });
  const { pending, error } = schedule ? editing : creating;
  function submit(field: (name: string) => string) {
    const choice = readDrillChoice(field);
    if (!schedule) return creating.send({ ...choice, ...timing, agent: field("agent") });
    // A change of kind resets the options, so they are then all sent.
    return editing.send({
      ...(choice.kind !== schedule.kind && choice),
      ...changesTo({ ...schedule, ...schedule.options }, { ...choice, ...timing }),
      scheduleId: schedule.id,
    });
  }
  return (
    <Form draft={draft} edits={schedule && { command: "editDrillSchedule", id: schedule.id }} onSubmit={submit}>
      <div className="grid gap-x-6 gap-y-4 sm:grid-cols-2">
        <div className="flex min-w-0 flex-col gap-4">
          <DrillFields agents={agents} initial={schedule} />
        </div>
        <div className="flex min-w-0 flex-col gap-4">
          <CadenceFields timing={timing} onChange={setTiming} problemAt={problemAt} />
          <Conflict field="cadence" saved={saved.cadence} describe={cadenceInWords} />
          <Conflict field="timeZone" saved={saved.timeZone} />
          <BlackoutFields timing={timing} onChange={setTiming} problemAt={problemAt} />
          <Conflict field="blackouts" saved={saved.blackouts} describe={blackoutsInWords} />
          <div role="status" aria-label="Preview" className="wrap-anywhere min-h-36 rounded-lg bg-muted px-3 py-2.5">
            {failure && <p className="text-ink-soft">{failure}</p>}
            {preview && (
              <>
                <p className="font-medium">{preview.inWords}</p>
                <NextTimes times={preview.nextTimes} timeZone={preview.timeZone} className="text-ink-soft" />
              </>
            )}
          </div>
        </div>
      </div>
      <CommandFooter error={error} pending={pending}>
        Save the schedule
      </CommandFooter>
    </Form>
  );
}
