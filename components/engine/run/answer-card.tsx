"use client";

import { clsx } from "clsx";
import { RunActions } from "@/components/engine/run/repairs/run-actions";
import { BudgetBurn, BurnFigure } from "@/components/engine/status/budget-burn";
import { DoubtList } from "@/components/engine/status/doubt-list";
import { statusLooks } from "@/components/engine/status/status-badge";
import { Badge } from "@/components/shared/ui/badge";
import { ButtonLink } from "@/components/shared/ui/link";
import { Elapsed } from "@/components/shared/ui/time";
import { toneText } from "@/components/shared/ui/tone";
import { answerFor } from "@/lib/client/engine/run/answer";
import { useSituation } from "@/lib/client/engine/run/use-situation";
import { useIsStale } from "@/lib/client/shared/live/provider";
import type { TimelineOutline } from "@/lib/contract/engine/timeline";
import { adviceFor } from "@/lib/domain/engine/ways/advice";
import { isFinished, type RunSummary } from "@/sdk/src/protocol";
import { ChildrenGoOn, HoldList } from "./hold-list";
import { KillReason } from "./kill-reason";
import { RunFacts } from "./run-facts";
import { SessionFacts } from "./session-facts";

/** The top of a run's page: its state, the reason for it, and what to do next. */
export function AnswerCard({ run, timeline }: { run: RunSummary; timeline: TimelineOutline | undefined }) {
  const isStale = useIsStale() && !isFinished(run.status);
  const situation = useSituation(run);
  const { state, why, next } = isStale
    ? {
        state: "Not known: this page is out of date",
        why: `When the server last answered, the run was ${run.status}.`,
        next: undefined,
      }
    : answerFor(run, situation && adviceFor(situation));
  const needsLook =
    run.status === "paused"
      ? run.doubts.length > 0
      : run.status === "running" && (run.session?.waitingRepeats || run.repeating);
  const tone = needsLook ? "warn" : statusLooks[run.status].tone;
  const pause = run.pause?.releasedAt === null && !isFinished(run.status) ? run.pause : null;
  return (
    <section aria-label="State" className="min-w-0 rounded-lg border bg-surface">
      <div className="flex flex-col gap-4 p-4">
        <div className="flex flex-wrap items-start justify-between gap-x-6 gap-y-3">
          <div className="wrap-anywhere min-w-0 flex-1 basis-72">
            <h2 className="font-semibold text-base">
              <span className={isStale || tone === "neutral" ? undefined : toneText[run.overdue ? "bad" : tone]}>
                {state}
              </span>
              {pause && !isStale && run.status !== "blocked" && (
                <span className="font-normal text-ink-soft">
                  {" · "}
                  <BurnFigure pause={pause} />
                </span>
              )}
            </h2>
            <p className="mt-0.5 text-ink-soft">
              {why} {next && <span className="text-ink">{next}</span>}
            </p>
            {!isStale && <DoubtList doubts={run.doubts} viewedRunId={run.id} />}
            {run.status === "killed" && timeline && <KillReason run={run} timeline={timeline} />}
            {/* The heading is not the live region, because it would be read out at every step. */}
            <p role="status" className="sr-only">
              {run.status === "running" && !isStale ? "Running" : state}
            </p>
          </div>
          <div className="flex flex-wrap gap-2 empty:hidden">
            {situation && <RunActions run={situation} />}
            {run.holdIds.length === 1 && (
              <ButtonLink href={`/holds/${run.holdIds[0]}`} variant="ghost">
                Open the hold
              </ButtonLink>
            )}
          </div>
        </div>
        {pause && !pause.idle && <BudgetBurn pause={pause} />}
        {!isStale && run.status === "paused" && timeline?.has.children && <ChildrenGoOn run={run} />}
        {run.holdIds.length > 1 && <HoldList run={run} />}
        {!isStale && (run.status === "running" || run.status === "pausing") && <InFlightList run={run} />}
      </div>
      <div className="border-t p-4">
        {run.session ? <SessionFacts run={run} session={run.session} /> : <RunFacts run={run} timeline={timeline} />}
      </div>
    </section>
  );
}

/** It keeps one row's height when empty, so that the page does not jump with every operation. */
function InFlightList({ run: { inFlight, status, session } }: { run: RunSummary }) {
  return (
    <ul
      aria-label="In flight"
      className={clsx(
        "flex min-h-6 items-center gap-x-5 gap-y-1",
        status === "pausing" ? "flex-wrap" : "overflow-hidden",
      )}
    >
      {inFlight.length === 0 && <li className="text-ink-faint">No {session ? "" : "call or "}effect in flight</li>}
      {inFlight.map(({ key, kind, label, startedAt }) => (
        <li key={key} className="flex min-w-0 max-w-full shrink-0 items-center gap-1.5">
          <Badge tone={kind === "call" ? "neutral" : status === "pausing" ? "warn" : "good"}>{kind}</Badge>
          <span className="truncate">{label ?? key}</span>
          <span className="text-ink-faint">
            <Elapsed since={startedAt} precise />
          </span>
        </li>
      ))}
    </ul>
  );
}
