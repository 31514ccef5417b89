"use client";

import { clsx } from "clsx";
import { sum } from "d3-array";
import { type Axis, durationAxis, linearAxis, percent } from "@/components/shared/chart/axes";
import { Chart, Readout } from "@/components/shared/chart/chart";
import { barFill, markColour } from "@/components/shared/chart/look";
import { type Reading, useReading } from "@/components/shared/chart/use-reading";
import { useTimeFormat } from "@/components/shared/ui/time";
import { type Verdict, verdicts } from "@/lib/contract/assurance/codes";
import type { VerdictSlice, VerdictSlices } from "@/lib/contract/assurance/trust";
import { formatDuration, noData } from "@/lib/domain/shared/format";
import { verdictLooks } from "./verdict";

type State = Verdict | "none";

/** Worst first. */
const states: State[] = [...verdicts, "none"];

const labelOf = (state: State): string => (state === "none" ? "No data" : verdictLooks[state].label);

function fillOf(state: State): string {
  if (state === "none") return "bg-line-strong";
  const { tone } = verdictLooks[state];
  return clsx(markColour[tone], barFill[tone]);
}

interface Slice {
  from: number;
  to: number;
  /** Each state that it had, worst first, with how long that lasted. */
  parts: { state: State; ms: number }[];
}

function slicesOf({ from, to, sliceMs, agents }: VerdictSlices, agent: string): Slice[] {
  const [start, end] = [Date.parse(from), Date.parse(to)];
  const recorded = agents.find((each) => each.agent === agent)?.slices ?? [];
  return Array.from({ length: Math.ceil((end - start) / sliceMs) }, (_, index) => {
    const known: VerdictSlice = recorded[index] ?? {};
    const slice = { from: start + index * sliceMs, to: Math.min(start + (index + 1) * sliceMs, end) };
    const lasted = { ...known, none: slice.to - slice.from - sum(Object.values(known)) };
    return { ...slice, parts: states.map((state) => ({ state, ms: lasted[state] ?? 0 })).filter(({ ms }) => ms > 0) };
  });
}

/** The axis ends with the whole of the last slice, so that all bars are of one width and none creeps sideways. */
function timeAxis({ from, to, sliceMs }: VerdictSlices): Axis {
  const start = Date.parse(from);
  const end = Math.ceil(Date.parse(to) / sliceMs) * sliceMs;
  const ticks = durationAxis("", 0, end - start, 4).ticks.map(({ value, label }) => ({
    value: end - value,
    label: value === 0 ? "now" : `${label} ago`,
  }));
  return linearAxis(`Time, in slices of ${formatDuration(sliceMs)}`, start, end, ticks);
}

function describeParts({ parts }: Slice): string {
  const words = parts.map(({ state, ms }) => {
    const name = state === "none" ? noData : labelOf(state).toLowerCase();
    return parts.length > 1 ? `${name} for ${formatDuration(ms)}` : name;
  });
  return words.join(", ");
}

interface VerdictChartProps {
  data: VerdictSlices;
  agent: string;
}

function useSlices({ data, agent }: VerdictChartProps) {
  const format = useTimeFormat();
  const x = timeAxis(data);
  const slices = slicesOf(data, agent);
  const readings = slices.map(
    (slice): Reading => ({
      x: slice.from + data.sliceMs / 2,
      text: `${format(slice.from)} to ${format(slice.to, "time")}: ${describeParts(slice)}`,
    }),
  );
  const placeOf = ({ from }: Slice) => ({
    left: percent(x.shareOf(from)),
    width: `calc(${percent(1 / slices.length)} - 1px)`,
  });
  return { x, slices, readings, placeOf };
}

const rowOf = (state: State): number => states.length - states.indexOf(state) - 0.5;

const stateAxis = linearAxis(
  "Verdict",
  0,
  states.length,
  states.map((state) => ({ value: rowOf(state), label: labelOf(state) })),
);

/** A row for each verdict, marked in every slice of time in which the agent had it. */
export function VerdictChart(props: VerdictChartProps) {
  const { x, slices, readings, placeOf } = useSlices(props);
  return (
    <Chart label={`Verdicts of ${props.agent}`} x={x} y={stateAxis} readings={readings} height="h-28" className="pl-4">
      {slices.flatMap((slice) =>
        slice.parts.map(({ state }) => (
          <div
            key={`${slice.from} ${state}`}
            className={clsx("absolute translate-y-1/2 rounded-xs", state === "none" ? "h-1.5" : "h-4", fillOf(state))}
            style={{ ...placeOf(slice), bottom: percent(stateAxis.shareOf(rowOf(state))) }}
          />
        )),
      )}
    </Chart>
  );
}

/** Height repeats what colour says. */
const stripHeights: Record<State, string> = {
  broken: "h-6",
  unproven: "h-4.5",
  at_risk: "h-3",
  trusted: "h-1.5",
  none: "h-px",
};

/** The same in one line of a list: each bar is the worst verdict of its slice. `StripAxis` heads a column of these. */
export function VerdictStrip(props: VerdictChartProps) {
  const { x, slices, readings, placeOf } = useSlices(props);
  const { reading, plotProps, sliderProps } = useReading(readings, x, "nearest");
  return (
    <div
      {...plotProps}
      className="relative h-6 touch-pan-y touch-pinch-zoom select-none text-xs outline-held-solid outline-offset-2 has-focus-visible:outline-2"
    >
      <div aria-hidden className="pointer-events-none absolute inset-0">
        {slices.map((slice) => {
          const state = slice.parts[0]?.state ?? "none";
          return (
            <div
              key={slice.from}
              className={clsx("absolute bottom-0", stripHeights[state], fillOf(state))}
              style={placeOf(slice)}
            />
          );
        })}
        {reading && <Readout reading={reading} x={x} y={stateAxis} />}
      </div>
      <input {...sliderProps} aria-label={`Verdicts of ${props.agent}`} className="sr-only" />
    </div>
  );
}

export function StripAxis({ data }: { data: VerdictSlices }) {
  const { valueAt } = timeAxis(data);
  const lengthMs = valueAt(1) - valueAt(0);
  return (
    <p aria-hidden className="grid grid-cols-3">
      <span>{formatDuration(lengthMs)} ago</span>
      <span className="text-center">{formatDuration(lengthMs / 2)} ago</span>
      <span className="text-right">now</span>
    </p>
  );
}

export function StripLegend() {
  return (
    <ul aria-label="Legend" className="flex flex-wrap items-end gap-x-3 gap-y-1">
      {states.map((state) => (
        <li key={state} className="flex items-baseline gap-1.5">
          <span className={clsx("w-1.5", stripHeights[state], fillOf(state))} />
          {labelOf(state)}
        </li>
      ))}
    </ul>
  );
}
