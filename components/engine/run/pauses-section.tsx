"use client";

import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { describeCost, upToDate } from "@/components/engine/run/shared/pause-facts";
import { useSelection } from "@/components/engine/run/shared/use-selection";
import { BurnBar, BurnFigure } from "@/components/engine/status/budget-burn";
import { Section } from "@/components/shared/ui/section";
import { Loaded } from "@/components/shared/ui/states";
import { Time } from "@/components/shared/ui/time";
import { describeOutcome } from "@/lib/client/engine/run/pause-words";
import { pausesQuery } from "@/lib/client/engine/run/queries";
import { pausesRevision } from "@/lib/client/engine/run/timeline";
import type { TimelineOutline } from "@/lib/contract/engine/timeline";
import { plural } from "@/lib/domain/shared/format";
import type { RunSummary } from "@/sdk/src/protocol";

export function PausesSection({ run, timeline }: { run: RunSummary; timeline: TimelineOutline }) {
  const query = useQuery(pausesQuery(run.id, pausesRevision(timeline)));
  const { inspect } = useSelection();
  return (
    <Section
      title="Pauses"
      description={query.data?.nextCursor ? "The latest ten. The timeline has them all." : undefined}
      flush
    >
      <Loaded query={query}>
        {({ items }) => (
          <ul className="divide-y">
            {items
              .map((stored) => upToDate(stored, run))
              .map((pause) => (
                <li key={pause.id}>
                  <button
                    type="button"
                    onClick={() => inspect({ pauseId: pause.id })}
                    className="grid w-full items-center gap-x-6 gap-y-1 px-4 py-2.5 text-left -outline-offset-2 hover:bg-muted/50 sm:grid-cols-[1fr_11rem]"
                  >
                    <span>
                      <span className={clsx("font-medium", (pause.clean === false || pause.overdue) && "text-bad")}>
                        {describeOutcome(pause)}
                      </span>{" "}
                      <span className="text-ink-faint">
                        · {pause.cause === "handover" && "for a deploy · "}
                        <Time at={pause.requestedAt} />
                      </span>{" "}
                      <span className="block text-ink-soft text-xs">
                        {pause.attached
                          ? `${plural(pause.drainedEffects, "effect")} drained`
                          : `Cost: ${describeCost(pause).toLowerCase()}`}
                      </span>
                      {/* During an upgrade an older replica may answer, which gives none. */}
                      <span className="wrap-anywhere block text-ink-soft text-xs">
                        {pause.settledDoubts?.join(" ")}
                      </span>
                    </span>
                    <span className="flex flex-col gap-1 text-xs sm:items-end">
                      <BurnFigure pause={pause} />
                      <BurnBar pause={pause} />
                    </span>
                  </button>
                </li>
              ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}
