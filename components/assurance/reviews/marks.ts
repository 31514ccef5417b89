/** A review as the timeline draws it. Pauses and effects look as they do on a run's page. */
import { markOf } from "@/components/engine/run/shared/marks";
import { runName } from "@/components/engine/status/run-link";
import type { Interval, Lane, Mark } from "@/components/shared/timeline/types";
import { burnOf } from "@/lib/client/engine/burn";
import type { ReviewLane } from "@/lib/contract/assurance/report";
import type { Review } from "@/lib/contract/assurance/reviews";
import { lastMomentOf } from "@/lib/domain/assurance/reviews/playback";
import type { PausePart } from "@/lib/domain/engine/timeline/activities";
import { shortId } from "@/lib/domain/shared/format";

const timeOf = (at: string | null | undefined): number | null => (at ? Date.parse(at) : null);

function instant(id: string, at: string, name: string, tone: Mark["tone"], shape: Mark["shape"] = "dot"): Mark {
  return { id, start: Date.parse(at), end: Date.parse(at), label: "", name, tone, shape };
}

function marksOfRun({ pause, ended, effects }: ReviewLane, placedAt: number, now: number): Mark[] {
  const slow = burnOf(pause, now).phases.filter(({ spentMs, shareMs }) => pause.overdue && (spentMs ?? 0) > shareMs);
  const parts: [PausePart, from: string | null, to: string | null, troubled: boolean][] = [
    ["signal", pause.requestedAt, pause.signalledAt ?? pause.stoppedAt, false],
    ["drain", pause.signalledAt, pause.drainedAt ?? pause.stoppedAt, false],
    ["checkpoint", pause.drainedAt, pause.stoppedAt, false],
    ["paused", pause.stoppedAt, pause.releasedAt ?? ended?.at ?? null, pause.clean === false],
    ["resume", pause.releasedAt, pause.resumeEndedAt, pause.resumeOutcome === "failed"],
  ];
  const phases = parts.flatMap(([part, from, to, troubled]) => {
    const start = Math.max(timeOf(from) ?? Number.NaN, placedAt);
    const end = timeOf(to);
    if (Number.isNaN(start) || (end !== null && end <= start && part !== "resume")) return [];
    const isTroubled = troubled || slow.some(({ phase }) => phase === part);
    const subject = { type: "pause", pauseId: pause.id, part, troubled: isTroubled } as const;
    return markOf({ id: `${pause.id}-${part}`, track: "pauses", start, end, subject });
  });
  const drained = effects.flatMap(({ operationId, name: title, startedAt, endedAt, outcome: status }) => {
    const [start, end] = [Math.max(Date.parse(startedAt), placedAt), timeOf(endedAt)];
    const subject = { type: "operation", operationId, step: 0, kind: "effect", title, status } as const;
    return end !== null && end < start ? [] : markOf({ id: operationId, track: "effects", start, end, subject });
  });
  const end = ended ? [instant(`${pause.id}-ended`, ended.at, `The run ended: ${ended.status}`, "neutral")] : [];
  return [...phases, ...drained, ...end];
}

function ownLanes({ hold, findings, notes }: Review): Lane[] {
  const [start, end] = [Date.parse(hold.createdAt), timeOf(hold.releasedAt)];
  const held: Mark = { id: "hold", start, end, label: "Held", name: "The hold", tone: "held", shape: "outline" };
  const evidence = findings.flatMap(({ code, title, severity, evidence }) =>
    evidence.map(({ at }, place) => instant(`${code}-${place}`, at, title, severity === "failure" ? "bad" : "notice")),
  );
  const pinned = notes.map(({ id, at, text }) => instant(id, at, `Note: ${text.slice(0, 80)}`, "neutral", "diamond"));
  return [
    { id: "hold", label: "Hold", marks: [held] },
    { id: "findings", label: "Findings", marks: evidence },
    { id: "notes", label: "Notes", marks: pinned },
  ].filter(({ marks }) => marks.length > 0);
}

export interface Drawing {
  lanes: Lane[];
  extent: Interval;
  busy: Interval[];
  /** Every moment at which a mark begins or ends, in order. */
  stops: number[];
}

export function drawingOf(review: Review, runs: readonly ReviewLane[]): Drawing {
  const { hold, figures, agents, replay } = review;
  const [placedAt, now] = [Date.parse(hold.requestedAt), Date.parse(review.asOf)];
  const lanes = [
    ...ownLanes(review),
    ...runs.map((run) => ({
      id: run.runId,
      label: agents.length > 1 ? runName({ id: run.runId, agent: run.agent }) : shortId(run.runId),
      marks: marksOfRun(run, placedAt, now),
    })),
  ].map((lane) => ({ ...lane, marks: lane.marks.toSorted((a, b) => a.start - b.start) }));

  const goesOn = hold.releasedAt === null || figures.stoppedAt === null;
  const edges = lanes.flatMap(({ marks }) => marks.flatMap(({ start, end }) => [start, end ?? start]));
  const stops = [...new Set([...edges, lastMomentOf(review), goesOn ? now : placedAt])].sort((a, b) => a - b);
  const pausing = { start: placedAt, end: timeOf(figures.stoppedAt) ?? now };
  // The timeline folds idle time. A margin around each moment stays unfolded, so that its marks can be told apart.
  const marginMs = Math.max(20, (pausing.end - pausing.start) / 25);
  const moments = [...stops, ...replay.tallies.map(({ at }) => Date.parse(at))];
  return {
    lanes,
    stops,
    extent: { start: Math.min(...stops), end: Math.ceil(Math.max(...stops) + marginMs) },
    busy: [pausing, ...moments.map((at) => ({ start: at - marginMs, end: at + marginMs }))],
  };
}
