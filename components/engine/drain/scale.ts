/** The time axis of a drain's picture, at each zoom. */
import { max, sum } from "d3-array";
import { type Axis, durationAxis, linearAxis } from "@/components/shared/chart/axes";
import { drainEndOf, momentsOfCurve, runsAt } from "@/lib/domain/engine/views/drain-curve";
import { formatDuration } from "@/lib/domain/shared/format";
import { roundStepMs } from "@/lib/domain/shared/time";
import { type Drain, deadlineMsOf, momentsOfLane } from "./drain";

export type Zoom = "all" | "drain" | "resume";

/** The bands in their order, each with its part of the width when the whole hold is shown. */
const widths = { Signal: 3, Drain: 5, Checkpoint: 2, Overdue: 4, Later: 2, Held: 1.5, Resume: 2.5 };

/** A named stretch of time: a share of the budget, or what came after the deadline. */
export interface Band {
  name: keyof typeof widths;
  fromMs: number;
  toMs: number;
}

export interface Scale {
  zoom: Zoom;
  /** The zooms that have something to show. */
  zooms: Zoom[];
  axis: Axis;
  fromMs: number;
  toMs: number;
  bands: Band[];
  deadlineMs: number;
}

/** What every part of the picture draws from. */
export interface Frame {
  drain: Drain;
  scale: Scale;
  /** The picture is drawn up to here: the present, or the moment of a playback. */
  untilMs: number;
  /** Set if `untilMs` is a playback's moment, or if it is the last thing that a page which is not live has heard. */
  edge?: "moment" | "stale";
}

const ROUND_TICKS_MS = [100, 10_000, 1000, 10, 60_000, 5000, 600_000, 120_000, 2000, 500, 300_000];

/** A round length with a little to spare, so that a live picture keeps its scale for a while. */
const roomFor = (ms: number) => roundStepMs(Math.max(ms * 1.02, 10));

function bandsOf(ends: [Band["name"], toMs: number | null][]): Band[] {
  const bands: Band[] = [];
  for (const [name, toMs] of ends) {
    const fromMs = bands.at(-1)?.toMs ?? 0;
    if (toMs !== null && toMs > fromMs) bands.push({ name, fromMs, toMs });
  }
  return bands;
}

/**
 * An axis on which each band has a fixed width. On an even one, a pause of 80 ms would be invisible beside its budget,
 * and so would the budget beside an overrun of minutes. Within a band, the cube root stretches the earliest moments.
 */
function bandedAxis(bands: Band[], deadlineMs: number): Axis {
  const total = sum(bands, ({ name }) => widths[name]);
  const parts = bands.map(({ name, fromMs, toMs }, index) => {
    const before = sum(bands.slice(0, index), (band) => widths[band.name]);
    const shares = linearAxis(name, before / total, (before + widths[name]) / total, []);
    return { toMs, shares, roots: linearAxis(name, Math.cbrt(fromMs), Math.cbrt(toMs), []) };
  });
  const endMs = bands.at(-1)?.toMs ?? 0;
  const ticks = [0, deadlineMs, ...bands.map(({ toMs }) => toMs), ...ROUND_TICKS_MS]
    .filter((ms) => ms >= 0 && ms <= endMs)
    .map((ms) => ({ value: ms, label: ms === 0 ? "0" : formatDuration(ms) }))
    .filter(({ label }, index, all) => all.findIndex((other) => other.label === label) === index);
  return {
    title: "Time since the request, on an uneven scale",
    ticks,
    shareOf(ms) {
      const part = parts.find(({ toMs }) => ms <= toMs);
      return part ? part.shares.valueAt(part.roots.shareOf(Math.cbrt(ms))) : 1;
    },
    valueAt(share) {
      const part = parts.find(({ shares }) => share <= shares.valueAt(1));
      return part ? part.roots.valueAt(part.shares.shareOf(share)) ** 3 : endMs;
    },
  };
}

function resumeAxis(fromMs: number, toMs: number): Axis {
  const { title, ticks } = durationAxis("Time since the first release", 0, toMs - fromMs);
  const shifted = ticks.map(({ value, label }) => ({ value: value + fromMs, label }));
  return linearAxis(title, fromMs, toMs, shifted);
}

export function isOnAxis({ fromMs, toMs }: Scale, ms: number): boolean {
  return ms >= fromMs && ms <= toMs;
}

/** `wanted` comes from the address. Anything but a zoom with something to show gives the whole hold. */
export function scaleOf(drain: Drain, wanted: string | null): Scale {
  const { curve, timing, knownMs } = drain;
  const { drainMs, checkpointMs } = timing.budget;
  const deadlineMs = deadlineMsOf(drain);
  const drainEndMs = drainEndOf(curve) ?? knownMs;
  const overdueEndMs = drainEndMs > deadlineMs ? deadlineMs + roomFor(drainEndMs - deadlineMs) : null;
  const releaseMs = curve.released[0]?.ms ?? null;
  const lastMs =
    max([
      ...momentsOfCurve(curve),
      ...drain.lanes.flatMap((lane) => momentsOfLane(drain, lane)),
      ...drain.pins.map(({ ms }) => Math.min(ms, knownMs)),
      ...drain.alsoMs,
      runsAt(curve.going, knownMs) > 0 ? knownMs : 0,
    ]) ?? 0;
  const budgetEndMs = Math.max(overdueEndMs ?? deadlineMs, 0);
  const resumeEndMs = releaseMs === null ? null : releaseMs + roomFor(lastMs - releaseMs);
  const goesOn = lastMs > budgetEndMs;
  const bands = bandsOf([
    ["Signal", timing.attached ? null : deadlineMs - checkpointMs - drainMs],
    ["Drain", timing.attached ? deadlineMs : deadlineMs - checkpointMs],
    ["Checkpoint", timing.attached ? null : deadlineMs],
    ["Overdue", overdueEndMs],
    ["Later", goesOn && releaseMs === null ? budgetEndMs + roomFor(lastMs - budgetEndMs) : null],
    ["Held", releaseMs],
    ["Resume", goesOn ? resumeEndMs : null],
  ]);

  const zooms: Zoom[] = releaseMs === null ? ["all", "drain"] : ["all", "drain", "resume"];
  const shared = { zooms, bands, deadlineMs };
  if (wanted === "drain") {
    const toMs = roomFor(drainEndMs);
    return { ...shared, zoom: wanted, fromMs: 0, toMs, axis: durationAxis("Time since the request", 0, toMs) };
  }
  if (wanted === "resume" && releaseMs !== null && resumeEndMs !== null) {
    const axis = resumeAxis(releaseMs, resumeEndMs);
    return { ...shared, zoom: wanted, fromMs: releaseMs, toMs: resumeEndMs, axis };
  }
  return { ...shared, zoom: "all", fromMs: 0, toMs: bands.at(-1)?.toMs ?? 0, axis: bandedAxis(bands, deadlineMs) };
}
