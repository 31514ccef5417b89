import { ShieldAlert } from "lucide-react";
import { ScheduleButton } from "@/components/assurance/drills/schedules/schedule-button";
import type { DrillableAgent } from "@/components/assurance/drills/shared/drill-fields";
import { RunDrillButton } from "@/components/assurance/drills/shared/run-drill-button";
import { Button } from "@/components/shared/ui/button";
import { TextLink } from "@/components/shared/ui/link";
import { dateIn, monthOf, nameDate } from "@/lib/client/assurance/calendar-dates";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import type { RenewalGap } from "@/lib/contract/assurance/drill-calendar";
import { describeGap } from "@/lib/domain/assurance/drills/calendar-words";
import { plural } from "@/lib/domain/shared/format";

const SHOWN_AT_FIRST = 3;

export function RenewalGaps({
  gaps,
  agents,
  timeZone,
}: {
  gaps: RenewalGap[];
  agents: DrillableAgent[];
  timeZone: string;
}) {
  const [params, setParams] = useUrlParams();
  const showsAll = params.get("gaps") === "all";
  if (gaps.length === 0) return null;
  return (
    <div className="flex gap-2.5 border-b bg-warn-soft px-4 py-2.5">
      <ShieldAlert aria-hidden className="mt-0.5 size-4 shrink-0 text-warn" />
      <div className="min-w-0 flex-1">
        <h3 className="font-medium text-warn">
          {plural(gaps.length, "agent loses its proof", "agents lose their proof")} before a drill can renew it
        </h3>
        <ul aria-label="Lapsing proofs" className="flex flex-col gap-1.5">
          {(showsAll ? gaps : gaps.slice(0, SHOWN_AT_FIRST)).map((gap) => {
            const day = dateIn(timeZone, gap.lapsesAt);
            const subject = agents.filter(({ agent }) => agent === gap.agent);
            return (
              <li key={gap.agent} className="flex flex-wrap items-center gap-x-2 gap-y-1">
                <p className="wrap-anywhere min-w-0 flex-1 basis-64 text-ink-soft">
                  <TextLink href={`/trust/${gap.agent}`}>{gap.agent}</TextLink>.{" "}
                  {describeGap(gap, (at) => nameDate(dateIn(timeZone, at)))}
                </p>
                <Button size="sm" onClick={() => setParams({ month: monthOf(day), day })}>
                  Show the day
                </Button>
                {gap.nextDrillAt === null && (
                  <ScheduleButton size="sm" agents={subject}>
                    Schedule it
                  </ScheduleButton>
                )}
                <RunDrillButton size="sm" agents={subject}>
                  Drill it now
                </RunDrillButton>
              </li>
            );
          })}
        </ul>
        {gaps.length > SHOWN_AT_FIRST && (
          <Button size="sm" className="mt-1.5" onClick={() => setParams({ gaps: showsAll ? null : "all" })}>
            {showsAll ? "Show fewer" : `Show all ${gaps.length}`}
          </Button>
        )}
      </div>
    </div>
  );
}
