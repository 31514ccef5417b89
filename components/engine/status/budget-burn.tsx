"use client";

import { clsx } from "clsx";
import { Check } from "lucide-react";
import { Time } from "@/components/shared/ui/time";
import { type Tone, toneSolid } from "@/components/shared/ui/tone";
import { useIsStale, useNow } from "@/lib/client/shared/live/provider";
import { type Burn, burnOf, describeUnbegunPhase, type PhaseBurn, WITHIN_DRAIN } from "@/lib/domain/engine/views/burn";
import type { PauseTiming } from "@/lib/domain/engine/views/hold-time";
import { formatDuration, formatStopwatch } from "@/lib/domain/shared/format";

/** `at` is a past moment to show in place of the present. */
function useBurn(pause: PauseTiming, at?: number): Burn {
  const now = useNow(pause.stoppedAt || at !== undefined ? null : 100);
  return burnOf(pause, at ?? now);
}

function describe({ spentMs, budgetMs, stopped }: Burn): string {
  return `${stopped ? formatDuration(spentMs) : formatStopwatch(spentMs)} of ${formatDuration(budgetMs)}`;
}

/** "4.2 s of 30 s", counting until the pause has stopped. */
export function BurnFigure({ pause, at }: { pause: PauseTiming; at?: number }) {
  const burn = useBurn(pause, at);
  return <span className={clsx("whitespace-nowrap", burn.overdue && "text-bad")}>{describe(burn)}</span>;
}

/**
 * A bar of the time spent against the budget. Gaps mark the three phases' shares. Past the deadline, the whole bar
 * stands for the time spent.
 */
export function BurnBar({ pause, thick }: { pause: PauseTiming; thick?: boolean }) {
  const burn = useBurn(pause);
  const isStale = useIsStale();
  const scaleMs = Math.max(burn.budgetMs, burn.spentMs, 1);
  const percent = (ms: number) => `${((ms / scaleMs) * 100).toFixed(2)}%`;
  const tone: Tone = isStale ? "neutral" : burn.stopped && !pause.calledOff ? "held" : "warn";
  const { signalMs, drainMs } = pause.budget;
  const moving = !burn.stopped && "motion-safe:transition-[width] motion-safe:duration-100 motion-safe:ease-linear";
  return (
    <div
      role="img"
      // A thin bar has its figure beside it.
      aria-hidden={!thick}
      aria-label={`Budget: ${describe(burn)}${burn.overdue ? ", overdue" : ""}`}
      className={clsx("relative w-full overflow-hidden bg-ink/10", thick ? "h-3 rounded" : "h-1.5 rounded-sm")}
    >
      <div
        className={clsx("h-full min-w-0.75", toneSolid[tone], moving)}
        style={{ width: percent(Math.min(burn.spentMs, burn.budgetMs)) }}
      />
      {burn.overdue && (
        <div className="absolute inset-y-0 right-0 bg-bad-solid" style={{ left: percent(burn.budgetMs) }} />
      )}
      {[...(pause.attached ? [] : [signalMs, signalMs + drainMs]), burn.budgetMs].map((ms) => (
        <div key={ms} className="absolute inset-y-0 w-0.5 bg-surface" style={{ left: percent(ms) }} />
      ))}
    </div>
  );
}

/** The bar, with its figures under it. */
export function BudgetBurn({ pause }: { pause: PauseTiming }) {
  return (
    <div className="flex flex-col gap-3">
      <BurnBar pause={pause} thick />
      <PhaseFigures pause={pause} />
    </div>
  );
}

/** Each phase against its share, and the deadline. A stale page gives `lastSeenAt`, where the figures then stop. */
export function PhaseFigures({ pause, lastSeenAt }: { pause: PauseTiming; lastSeenAt?: number }) {
  const burn = useBurn(pause, lastSeenAt);
  const isFrozen = lastSeenAt !== undefined && !burn.stopped;
  const leftMs = burn.budgetMs - burn.spentMs;
  const format = burn.stopped ? formatDuration : formatStopwatch;
  return (
    <div className="@container">
      <dl className="grid @xl:grid-cols-4 grid-cols-2 gap-x-4 gap-y-3">
        {burn.phases.map((phase) => (
          <PhaseFigure
            key={phase.phase}
            {...phase}
            isCalledOff={pause.calledOff === true && phase.phase === "drain"}
            stopped={burn.stopped}
            isFrozen={isFrozen}
          />
        ))}
        {pause.attached && (
          <div className="@xl:col-span-2">
            <dt className="text-ink-faint text-xs">Checkpoint</dt>
            <dd className="text-ink-faint">none: attached</dd>
          </div>
        )}
        <div className="@xl:text-right">
          <dt className="text-ink-faint text-xs">
            Deadline <Time at={Date.parse(pause.requestedAt) + burn.budgetMs} style="time" />
          </dt>
          <dd className={clsx("font-medium", burn.overdue && "text-bad")}>
            {format(Math.abs(leftMs))} {burn.overdue ? "over" : burn.stopped && !pause.calledOff ? "to spare" : "left"}
            {isFrozen && <span className="font-normal text-ink-faint"> when last seen</span>}
          </dd>
        </div>
      </dl>
    </div>
  );
}

function PhaseFigure(props: PhaseBurn & { stopped: boolean; isFrozen: boolean; isCalledOff: boolean }) {
  const { phase, shareMs, spentMs, active, stopped, isFrozen, isCalledOff, withinDrain } = props;
  const isUnderWay = active && !isFrozen;
  const isOver = spentMs !== null && spentMs > shareMs;
  return (
    <div>
      <dt className={clsx("flex items-center gap-1 text-xs capitalize", isUnderWay ? "text-warn" : "text-ink-faint")}>
        {phase}
        {isUnderWay && <span className="size-1.5 rounded-full bg-warn-solid motion-safe:animate-pulse" />}
        {isUnderWay && <span className="sr-only">under way</span>}
        {!active && spentMs !== null && !isOver && !isCalledOff && <Check aria-hidden className="size-3" />}
      </dt>
      <dd className="text-ink-faint">
        {spentMs === null || withinDrain ? (
          <span>{withinDrain ? WITHIN_DRAIN : describeUnbegunPhase(stopped)}, </span>
        ) : (
          <span className={clsx("font-medium", isOver ? "text-bad" : "text-ink")}>
            {active ? formatStopwatch(spentMs) : formatDuration(spentMs)}{" "}
          </span>
        )}
        <span className="whitespace-nowrap">{`${spentMs === null || withinDrain ? "share" : "of"} ${formatDuration(shareMs)}`}</span>
        {isOver && <span className="text-bad">, over</span>}
        {isCalledOff && <span className="text-warn">, called off</span>}
      </dd>
    </div>
  );
}
