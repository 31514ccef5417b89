"use client";

import { useQuery } from "@tanstack/react-query";
import { CalendarClock, CalendarPlus } from "lucide-react";
import { Notice } from "@/components/shared/ui/notice";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Section } from "@/components/shared/ui/section";
import { EmptyState, Loaded } from "@/components/shared/ui/states";
import { Ago } from "@/components/shared/ui/time";
import { kindWords } from "@/lib/client/assurance/drill-words";
import { schedulesQuery, trustQuery } from "@/lib/client/assurance/queries";
import type { DrillSchedule } from "@/lib/contract/assurance/drill-schedules";
import type { AgentTrust } from "@/lib/contract/assurance/trust";
import { plural } from "@/lib/domain/shared/format";
import { DrillHistory } from "./drill-history";
import { DrillStrip } from "./drill-strip";
import { RunDrillButton } from "./run-drill-button";
import { ScheduleButton } from "./schedule-button";
import { ScheduleList } from "./schedule-list";

const AGENTS_NAMED = 8;

export function DrillsPage() {
  const agents = (useQuery(trustQuery).data?.items ?? []).toSorted((a, b) => (a.agent < b.agent ? -1 : 1));
  const schedules = useQuery(schedulesQuery);
  const unscheduled = agents.filter(({ hasSchedule }) => !hasSchedule);
  const names = unscheduled.map(({ agent }) => agent);
  return (
    <Page>
      <PageHeader
        title="Drills"
        description="Pauses and resumes made on purpose, so that you know they work before you need one."
        actions={
          <>
            <RunDrillButton agents={agents} />
            <ScheduleButton agents={agents} variant="primary" icon={<CalendarPlus />}>
              New schedule
            </ScheduleButton>
          </>
        }
      />
      {unscheduled.length > 0 && (
        <Notice
          tone="warn"
          title={`${plural(names.length, "agent has", "agents have")} no live or synthetic drill scheduled`}
          actions={
            <ScheduleButton size="sm" agents={unscheduled}>
              Schedule {names.length === 1 ? "it" : "one"}
            </ScheduleButton>
          }
        >
          {names.slice(0, AGENTS_NAMED).join(", ")}
          {names.length > AGENTS_NAMED && ` and ${names.length - AGENTS_NAMED} more`}
        </Notice>
      )}
      <RecentAndUpcoming agents={agents} schedules={schedules.data?.items ?? []} />
      <Section
        flush
        title="Schedules"
        description="A dry resume also runs by itself when a new version or build connects while its agent has unfinished runs."
      >
        <Loaded query={schedules}>
          {({ items }) =>
            items.length > 0 ? (
              <ScheduleList schedules={items} agents={agents} />
            ) : (
              <EmptyState icon={<CalendarClock />} title="No schedules yet">
                A passed drill counts for 35 days, so schedule one for each agent at least monthly.
              </EmptyState>
            )
          }
        </Loaded>
      </Section>
      <DrillHistory agents={agents.map(({ agent }) => agent)} />
    </Page>
  );
}

function RecentAndUpcoming({ agents, schedules }: { agents: AgentTrust[]; schedules: DrillSchedule[] }) {
  const latest = agents.flatMap(({ drills }) => drills).toSorted((a, b) => a.createdAt.localeCompare(b.createdAt));
  const coming = schedules
    .flatMap(({ id, agent, kind, nextTimes }) => nextTimes.map((at) => ({ id, agent, kind, at })))
    .toSorted((a, b) => a.at.localeCompare(b.at));
  if (latest.length === 0 && coming.length === 0) return null;
  return (
    <div className="grid gap-4 lg:grid-cols-[minmax(0,1fr)_24rem]">
      <Section title="Recent drills">
        <DrillStrip dated drills={latest.slice(-40)} />
      </Section>
      <Section title="Upcoming drills">
        {coming.length === 0 && <p className="text-ink-faint">Nothing is scheduled</p>}
        {coming.slice(0, 3).map(({ id, agent, kind, at }) => (
          <p key={id + at} className="flex justify-between gap-4">
            <span className="truncate">
              {agent} <span className="text-ink-faint">{kindWords[kind].name.toLowerCase()}</span>
            </span>
            <Ago at={at} />
          </p>
        ))}
      </Section>
    </div>
  );
}
