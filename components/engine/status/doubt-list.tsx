import { TriangleAlert } from "lucide-react";
import { TextLink } from "@/components/shared/ui/link";
import { formatCount } from "@/lib/domain/shared/format";
import type { Doubt } from "@/sdk/src/protocol";
import { RunLink } from "./run-link";

interface DoubtListProps {
  doubts: Doubt[];
  total?: number;
  /** On a run's page, where each message already says which run it is about. */
  viewedRunId?: string;
}

/** The reasons why a run shown as paused may not have fully stopped. Each links to the run that it comes from. */
export function DoubtList({ doubts, total = doubts.length, viewedRunId }: DoubtListProps) {
  if (total === 0) return null;
  return (
    <ul aria-label="In doubt" className="wrap-anywhere mt-1 flex flex-col gap-1">
      {doubts.map(({ runId, agent, message }, place) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: two doubts can be alike in every field
        <li key={place} className="flex gap-1.5 text-warn">
          <TriangleAlert aria-hidden className="mt-0.75 size-3.5 shrink-0" />
          <span className="min-w-0">
            {!viewedRunId && <RunLink run={{ id: runId, agent }} className="text-ink" />} {message}{" "}
            {viewedRunId && runId !== viewedRunId && <TextLink href={`/runs/${runId}`}>Open that run</TextLink>}
          </span>
        </li>
      ))}
      {total > doubts.length && <li className="pl-5 text-warn">And {formatCount(total - doubts.length)} more.</li>}
    </ul>
  );
}
