"use client";

import { useQuery } from "@tanstack/react-query";
import { useSelection } from "@/components/engine/run/shared/use-selection";
import { Badge } from "@/components/shared/ui/badge";
import { Section } from "@/components/shared/ui/section";
import { Loaded } from "@/components/shared/ui/states";
import { Time } from "@/components/shared/ui/time";
import { strayWritesQuery } from "@/lib/client/engine/run/queries";
import { revisionOf } from "@/lib/client/engine/run/timeline";
import type { StrayWriteView } from "@/lib/contract/engine/run-parts";
import type { TimelineOutline } from "@/lib/contract/engine/timeline";
import { plural } from "@/lib/domain/shared/format";
import type { RunSummary } from "@/sdk/src/protocol";

function explain({ kind, leaked }: StrayWriteView, { session }: RunSummary): string {
  if (kind === "late_result")
    return `This effect ${leaked ? "landed" : "ended with an error"} after the run had stopped${session ? "" : " or moved to another worker"}.`;
  return `Sent outside any effect${leaked ? ", after the run had stopped" : ", so a pause cannot hold it"}. Make it an effect.`;
}

export function LeaksSection({ run, timeline }: { run: RunSummary; timeline: TimelineOutline }) {
  const revision = revisionOf(timeline, "write.strayed");
  return (
    <Section title={run.session ? "Leaks" : "Leaks and untracked writes"} flush>
      <div className="px-4 py-3">
        <p className={run.leaks > 0 ? "font-medium text-bad" : "font-medium"}>
          {run.leaks > 0 ? plural(run.leaks, "leak") : "No leaks seen"}
        </p>
        <p className="text-ink-faint text-xs">
          {run.session
            ? "Pausepoint watches for effects that end late. It cannot see what an attached agent does without asking."
            : "Pausepoint watches for effects that end late, and for writes through the common HTTP clients. It cannot see SQL or subprocesses."}
        </p>
      </div>
      {timeline.has.strayWrites && <StrayWrites run={run} revision={revision} />}
    </Section>
  );
}

function StrayWrites({ run, revision }: { run: RunSummary; revision: number }) {
  const { inspect } = useSelection();
  return (
    <Loaded query={useQuery(strayWritesQuery(run.id, revision))}>
      {({ items, nextCursor }) => (
        <ul>
          {items.map((write) => (
            <li key={write.id} className="border-t">
              <button
                type="button"
                onClick={() => inspect({ strayWriteId: write.id })}
                className="block w-full px-4 py-2.5 text-left -outline-offset-2 hover:bg-muted/50"
              >
                <span className="flex items-start justify-between gap-2">
                  <span className="wrap-anywhere min-w-0 font-medium">{write.description}</span>{" "}
                  <Badge tone={write.leaked ? "bad" : "warn"}>
                    {write.leaked ? "Leak" : write.kind === "late_result" ? "Late" : "Untracked"}
                  </Badge>
                </span>
                <span className="block text-ink-faint text-xs">
                  <Time at={write.reportedAt} />. {explain(write, run)}
                </span>
              </button>
            </li>
          ))}
          {nextCursor && (
            <li className="border-t px-4 py-2 text-ink-faint text-xs">Earlier ones are on the timeline.</li>
          )}
        </ul>
      )}
    </Loaded>
  );
}
