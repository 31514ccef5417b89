"use client";

import { useQuery } from "@tanstack/react-query";
import { CalendarClock, CalendarPlus, CalendarRange } from "lucide-react";
import { FilterSelect } from "@/components/shared/ui/filter-fields";
import { Notice } from "@/components/shared/ui/notice";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Section } from "@/components/shared/ui/section";
import { EmptyState, Loaded } from "@/components/shared/ui/states";
import { schedulesQuery, trustQuery } from "@/lib/client/assurance/queries";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import { nameAgents } from "@/lib/domain/assurance/drills/calendar-words";
import { plural } from "@/lib/domain/shared/format";
import { DrillCalendar } from "./calendar/drill-calendar";
import { DrillHistory } from "./drill-history";
import { ScheduleButton } from "./schedules/schedule-button";
import { ScheduleList } from "./schedules/schedule-list";
import { ScheduleManyButton } from "./schedules/schedule-many-button";
import { RunDrillButton } from "./shared/run-drill-button";

export function DrillsPage() {
  const [params, setParams] = useUrlParams();
  const agent = params.get("agent") || undefined;
  const isShown = (each: { agent: string }) => agent === undefined || each.agent === agent;
  const agents = (useQuery(trustQuery).data?.items ?? []).toSorted((a, b) => (a.agent < b.agent ? -1 : 1));
  const schedules = useQuery(schedulesQuery);
  const forMany = { agents, schedules: schedules.data?.items ?? [] };
  const shown = agents.filter(isShown);
  const offered = shown.length > 0 ? shown : agents;
  // The calendar warns about an agent that has a proof to lose, and says when.
  const unscheduled = shown.filter(({ hasSchedule, proofLapsesAt }) => !hasSchedule && proofLapsesAt === null);
  return (
    <Page>
      <PageHeader
        title="Drills"
        description="Pauses and resumes made on purpose, to prove that they work."
        actions={
          <>
            <div className="flex w-40 grow">
              <FilterSelect
                label="Filter by agent"
                any="All agents"
                value={agent}
                options={agents.map((each) => [each.agent, each.agent])}
                onChange={(value) => setParams({ agent: value, cursor: null })}
              />
            </div>
            <RunDrillButton agents={offered} />
            <ScheduleManyButton {...forMany} icon={<CalendarRange />}>
              Schedule many
            </ScheduleManyButton>
            <ScheduleButton agents={offered} variant="primary" icon={<CalendarPlus />}>
              New schedule
            </ScheduleButton>
          </>
        }
      />
      {unscheduled.length > 0 && (
        <Notice
          tone="warn"
          title={`${plural(unscheduled.length, "agent has", "agents have")} no proof, and no schedule that could prove ${unscheduled.length === 1 ? "it" : "them"}`}
          actions={
            unscheduled.length === 1 ? (
              <ScheduleButton size="sm" agents={unscheduled}>
                Schedule it
              </ScheduleButton>
            ) : (
              <ScheduleManyButton size="sm" {...forMany}>
                Schedule them
              </ScheduleManyButton>
            )
          }
        >
          {nameAgents(unscheduled.map((each) => each.agent))}
        </Notice>
      )}
      <DrillCalendar agent={agent} agents={agents} />
      <div id="schedules">
        <Section
          flush
          title="Schedules"
          description="A dry resume also runs by itself when a new version or build connects while its agent has unfinished runs."
        >
          <Loaded query={schedules}>
            {({ items }) =>
              items.some(isShown) ? (
                <ScheduleList schedules={items.filter(isShown)} agents={agents} />
              ) : (
                <EmptyState icon={<CalendarClock />} title={agent ? "This agent has no schedule" : "No schedules yet"}>
                  A passed drill counts for 35 days, so schedule one for each agent at least monthly.
                </EmptyState>
              )
            }
          </Loaded>
        </Section>
      </div>
      <div id="past">
        <DrillHistory />
      </div>
    </Page>
  );
}
