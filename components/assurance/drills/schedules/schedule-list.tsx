"use client";

import { Trash2, TriangleAlert } from "lucide-react";
import type { DrillableAgent } from "@/components/assurance/drills/shared/drill-fields";
import { RunDrillButton } from "@/components/assurance/drills/shared/run-drill-button";
import { CommandDialog, CommandFooter } from "@/components/shared/command-dialog";
import { Badge } from "@/components/shared/ui/badge";
import { Button } from "@/components/shared/ui/button";
import { Form } from "@/components/shared/ui/form";
import { Link, TextLink } from "@/components/shared/ui/link";
import { Ago } from "@/components/shared/ui/time";
import { useCommand } from "@/components/shared/use-command";
import { deleteScheduleAction, editScheduleAction } from "@/lib/actions/assurance";
import { describeOptions, kindWords } from "@/lib/client/assurance/drill-words";
import { useNow } from "@/lib/client/shared/live/provider";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import { useDenial } from "@/lib/client/shared/viewer";
import type { DrillSchedule } from "@/lib/contract/assurance/drill-schedules";
import { withParams } from "@/lib/contract/request";
import { describeWait } from "@/lib/domain/assurance/drills/caveats";
import { formatCount } from "@/lib/domain/shared/format";
import { blackoutsInWords } from "@/lib/domain/shared/timing-words";
import { NextTimes } from "./next-times";
import { ScheduleButton } from "./schedule-button";

/** A due drill starts within a second or two, unless something holds it back. */
const LATE_MS = 5000;

const SHOWN_AT_FIRST = 12;

export function ScheduleList({ schedules, agents }: { schedules: DrillSchedule[]; agents: DrillableAgent[] }) {
  const [params, setParams] = useUrlParams();
  const showsAll = params.get("schedules") === "all";
  const ordered = schedules.toSorted((a, b) => Number(b.cannotRun !== null) - Number(a.cannotRun !== null));
  return (
    <>
      <ul className="divide-y">
        {(showsAll ? ordered : ordered.slice(0, SHOWN_AT_FIRST)).map((schedule) => (
          <ScheduleRow
            key={schedule.id}
            schedule={schedule}
            agents={agents.filter(({ agent }) => agent === schedule.agent)}
          />
        ))}
      </ul>
      {schedules.length > SHOWN_AT_FIRST && (
        <div className="border-t px-4 py-2">
          <Button size="sm" onClick={() => setParams({ schedules: showsAll ? null : "all" })}>
            {showsAll ? "Show fewer" : `Show all ${formatCount(schedules.length)}`}
          </Button>
        </div>
      )}
    </>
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
          {blackouts.length > 0 && ` Blackouts: ${blackoutsInWords(blackouts)}.`}
        </p>
        <Obstacle schedule={schedule} />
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
          draft={null}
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

/** Where to go to end each kind of wait. A blackout ends by itself, or with Edit. */
function wayOutOf({ agent, delayedBy }: DrillSchedule): { href: string; label: string } | undefined {
  if (delayedBy === "hold") return { href: "/holds", label: "See the hold" };
  if (delayedBy === "no_worker") return { href: "/workers", label: "See the workers" };
  if (delayedBy === "previous_drill")
    return { href: `${withParams("/drills", { agent, status: "running" })}#past`, label: "See that drill" };
  return undefined;
}

function Obstacle({ schedule }: { schedule: DrillSchedule }) {
  const { cannotRun, delayedBy } = schedule;
  const words = cannotRun
    ? `Its drills cannot run. ${cannotRun}`
    : delayedBy && `A drill is due. ${describeWait(delayedBy)}`;
  const wayOut = cannotRun ? undefined : wayOutOf(schedule);
  if (!words) return null;
  return (
    <p className="mt-1 flex gap-1.5 text-warn text-xs">
      <TriangleAlert aria-hidden className="mt-0.5 size-3 shrink-0" />
      <span>
        {words} {wayOut && <TextLink href={wayOut.href}>{wayOut.label}</TextLink>}
      </span>
    </p>
  );
}

function NextDrill({ schedule: { nextTimes, timeZone } }: { schedule: DrillSchedule }) {
  const now = useNow();
  const [next] = nextTimes;
  if (!next) return <Badge className="justify-self-start">Suspended</Badge>;
  const isLate = now - Date.parse(next) > LATE_MS;
  return (
    <details>
      <summary className={isLate ? "text-warn" : undefined}>
        {isLate ? "Due" : "Next"} <Ago at={next} />
      </summary>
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
