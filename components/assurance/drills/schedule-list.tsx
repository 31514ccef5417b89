"use client";

import { Trash2 } from "lucide-react";
import { CommandDialog, CommandFooter } from "@/components/shared/command-dialog";
import { Badge } from "@/components/shared/ui/badge";
import { Button } from "@/components/shared/ui/button";
import { Form } from "@/components/shared/ui/form";
import { Link } from "@/components/shared/ui/link";
import { Ago } from "@/components/shared/ui/time";
import { useCommand } from "@/components/shared/use-command";
import { deleteScheduleAction, editScheduleAction } from "@/lib/actions/assurance";
import { describeOptions, kindWords } from "@/lib/client/assurance/drill-words";
import { useNow } from "@/lib/client/shared/live/provider";
import { useDenial } from "@/lib/client/shared/viewer";
import type { DrillSchedule } from "@/lib/contract/assurance/drill-schedules";
import { describeWait } from "@/lib/domain/assurance/drills/caveats";
import { blackoutInWords } from "@/lib/domain/shared/timing-words";
import type { DrillableAgent } from "./drill-fields";
import { NextTimes } from "./next-times";
import { RunDrillButton } from "./run-drill-button";
import { ScheduleButton } from "./schedule-button";

/** A due drill starts within a second or two, unless something holds it back. */
const LATE_MS = 5000;

export function ScheduleList({ schedules, agents }: { schedules: DrillSchedule[]; agents: DrillableAgent[] }) {
  return (
    <ul className="divide-y">
      {schedules.map((schedule) => (
        <ScheduleRow
          key={schedule.id}
          schedule={schedule}
          agents={agents.filter(({ agent }) => agent === schedule.agent)}
        />
      ))}
    </ul>
  );
}

function ScheduleRow({ schedule, agents }: { schedule: DrillSchedule; agents: DrillableAgent[] }) {
  const { id, agent, kind, options, inWords, blackouts, suspended } = schedule;
  const { send, pending } = useCommand(editScheduleAction);
  return (
    <li className="grid items-start gap-x-6 gap-y-2 px-4 py-3 md:grid-cols-[minmax(0,1fr)_13rem] xl:grid-cols-[minmax(0,1fr)_13rem_auto]">
      <div className="wrap-anywhere">
        <p className="flex flex-wrap items-center gap-x-2">
          <Link href={`/trust/${agent}`} className="font-medium underline-offset-2 hover:underline">
            {agent}
          </Link>
          <span className="text-ink-soft">{inWords}</span>
        </p>
        <p className="text-ink-faint text-xs">
          {kindWords[kind].name}. {describeOptions(kind, options)}.
          {blackouts.length > 0 && ` Not during ${blackouts.map(blackoutInWords).join("; ")}.`}
        </p>
      </div>
      <NextDrill schedule={schedule} />
      <div className="flex flex-wrap gap-2">
        <RunDrillButton size="sm" agents={agents} initial={schedule}>
          Run now
        </RunDrillButton>
        <ScheduleButton size="sm" agents={agents} schedule={schedule}>
          Edit
        </ScheduleButton>
        <Button
          size="sm"
          className="min-w-19"
          pending={pending}
          disabledReason={useDenial("operate")}
          onClick={() => send({ scheduleId: id, suspended: !suspended })}
        >
          {suspended ? "Activate" : "Suspend"}
        </Button>
        <CommandDialog
          button={{ size: "icon", variant: "ghost", icon: <Trash2 />, "aria-label": "Delete" }}
          title={`Delete this schedule of ${agent}?`}
          description={`${inWords}. Its past drills stay on the record.`}
        >
          {(close) => <DeleteForm scheduleId={id} close={close} />}
        </CommandDialog>
      </div>
    </li>
  );
}

function NextDrill({ schedule: { nextTimes, timeZone, delayedBy } }: { schedule: DrillSchedule }) {
  const now = useNow();
  const [next] = nextTimes;
  if (!next) return <Badge className="justify-self-start">Suspended</Badge>;
  const isLate = now - Date.parse(next) > LATE_MS;
  return (
    <details>
      <summary className={isLate ? "text-warn" : undefined}>
        {isLate ? "Due" : "Next"} <Ago at={next} />
      </summary>
      {delayedBy && <p className="text-ink-soft text-xs">{describeWait(delayedBy)}</p>}
      <NextTimes times={nextTimes} timeZone={timeZone} className="mt-1 text-ink-soft text-xs" />
    </details>
  );
}

function DeleteForm({ scheduleId, close }: { scheduleId: string; close(): void }) {
  const { send, pending, error } = useCommand(deleteScheduleAction, { inlineError: true, onDone: close });
  return (
    <Form draft={null} onSubmit={() => send({ scheduleId })}>
      <CommandFooter error={error} pending={pending} variant="destroy">
        Delete the schedule
      </CommandFooter>
    </Form>
  );
}
