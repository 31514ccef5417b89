"use client";

import { type Drain, msInto } from "@/components/engine/drain/drain";
import { DrainPicture, ZoomChoice } from "@/components/engine/drain/drain-picture";
import { scaleOf } from "@/components/engine/drain/scale";
import { AttachedMark } from "@/components/engine/status/attached-mark";
import { BurnFigure } from "@/components/engine/status/budget-burn";
import { StatusBadge } from "@/components/engine/status/status-badge";
import { TextLink } from "@/components/shared/ui/link";
import { Section } from "@/components/shared/ui/section";
import { useIsStale, useNow } from "@/lib/client/shared/live/provider";
import { useProject } from "@/lib/client/shared/navigation";
import { useSteadyOrder } from "@/lib/client/shared/use-steady-order";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import type { HoldProgress, Lane } from "@/lib/contract/engine/dashboard";
import { describeCurveAt, momentsOfCurve, runsAt } from "@/lib/domain/engine/views/drain-curve";
import { timingOfProgress } from "@/lib/domain/engine/views/hold-time";
import { plural } from "@/lib/domain/shared/format";
import { LaneDetail } from "./lane-detail";

const DRAW_EVERY_MS = 250;

function resumingAtOf({ run, pause }: Lane): string | null {
  return !pause || (run.status === "blocked" && pause.resumeOutcome === null) ? null : pause.releasedAt;
}

/** The picture of the drain as it happens. It follows the clock only while the page is live. */
export function LiveDrain({ progress }: { progress: HoldProgress }) {
  const { hold, curve, asOf } = progress;
  const [params] = useUrlParams();
  const isStale = useIsStale();
  const isDraining = runsAt(curve.going, Number.POSITIVE_INFINITY) > 0;
  const now = useNow(isDraining && !isStale ? DRAW_EVERY_MS : null);
  const requestedAt = Date.parse(hold.requestedAt);
  const heardMs = Math.max(msInto({ requestedAt }, asOf), ...momentsOfCurve(curve));
  const knownMs = isDraining && !isStale ? Math.max(now - requestedAt, heardMs) : heardMs;

  const { ids, handlers } = useSteadyOrder(progress.lanes.map(({ run }) => run.id));
  const placeOf = (id: string) => (ids.includes(id) ? ids.indexOf(id) : ids.length);
  const lanes = progress.lanes
    .map((lane) => ({ ...lane, resumingAt: resumingAtOf(lane), endedAt: lane.run.finishedAt }))
    .sort((a, b) => placeOf(a.run.id) - placeOf(b.run.id));
  const timing = timingOfProgress(progress);
  const drain: Drain = {
    requestedAt,
    inEffectMs: msInto({ requestedAt }, hold.createdAt),
    timing,
    budgetAgent: hold.criticalRun?.agent,
    curve,
    lanes,
    pins: [],
    alsoMs: [],
    knownMs,
  };
  const project = useProject();
  const scale = scaleOf(drain, params.get("zoom"));
  const total = hold.counts.total + hold.counts.finished + hold.counts.released;
  return (
    <Section
      flush
      title={progress.whole ? `The drain in ${project}` : "The drain"}
      actions={<ZoomChoice scale={scale} />}
    >
      <DrainPicture
        frame={{ drain, scale, untilMs: knownMs, edge: isStale ? "stale" : undefined }}
        lanes={lanes}
        table={{ "aria-label": "Runs under this hold", ...handlers }}
        lead={
          <div>
            <p className="font-semibold text-base first-letter:uppercase">
              {isStale && "Last seen: "}
              {describeCurveAt(curve, knownMs)}
            </p>
            <p className="text-ink-faint text-xs">
              {total > lanes.length
                ? `The curve counts every run, and the worst ${lanes.length} are listed.`
                : "Runs are listed worst first."}{" "}
              <TextLink href={`/?status=all&hold=${hold.id}`}>See {plural(total, "run")} in the fleet</TextLink>
            </p>
          </div>
        }
        wordsOf={(lane) => ({
          state: (
            <span className="inline-flex gap-1">
              {lane.run.session && <AttachedMark via={lane.run.session.via} compact />}
              <StatusBadge run={lane.run} />
            </span>
          ),
          detail: <LaneDetail lane={lane} holdId={hold.id} asOf={asOf} />,
          time: lane.pause && <BurnFigure pause={lane.pause} at={isStale ? Date.parse(asOf) : undefined} />,
        })}
      />
    </Section>
  );
}
