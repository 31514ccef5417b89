import { clsx } from "clsx";
import { type Axis, percent, type Tick } from "./axes";

const CHARACTER_PX = 6.5;
const GAP_PX = 10;

/** The narrowest plot of each size, and the class that hides a label at that size. */
const sizes = [
  { widthPx: 150, hidden: "@max-[15rem]:hidden" },
  { widthPx: 240, hidden: "@min-[15rem]:@max-[26rem]:hidden" },
  { widthPx: 416, hidden: "@min-[26rem]:@max-[36rem]:hidden" },
  { widthPx: 576, hidden: "@min-[36rem]:hidden" },
];

/** How much of a label lies to the left of its tick. One near an end of the axis is kept inside the plot's width. */
function overhangAt(share: number): number {
  return share < 0.02 ? 0 : share > 0.94 ? 1 : 0.5;
}

/** The ticks whose labels have room on a plot of this width. Nothing is measured, so a label's width is estimated. */
function ticksThatFit({ ticks, shareOf }: Axis, widthPx: number): Tick[] {
  const placed: { tick: Tick; left: number; right: number }[] = [];
  for (const tick of ticks) {
    const share = Number(shareOf(tick.value).toFixed(3));
    const labelPx = tick.label.length * CHARACTER_PX;
    const left = share * widthPx - overhangAt(share) * labelPx;
    const right = left + labelPx;
    if (placed.every((other) => right + GAP_PX <= other.left || other.right + GAP_PX <= left))
      placed.push({ tick, left, right });
  }
  return placed.map(({ tick }) => tick);
}

export function XTicks({ axis }: { axis: Axis }) {
  const fitting = sizes.map(({ widthPx, hidden }) => ({ hidden, ticks: ticksThatFit(axis, widthPx) }));
  return (
    <div aria-hidden className="relative h-5.5">
      {axis.ticks.map((tick) => {
        const share = axis.shareOf(tick.value);
        return (
          <div
            key={tick.value}
            className={clsx(
              "absolute top-0 h-1 w-px -translate-x-1/2 bg-line-strong",
              fitting.map(({ hidden, ticks }) => !ticks.includes(tick) && hidden),
            )}
            style={{ left: percent(share) }}
          >
            <span className="absolute top-1.5 whitespace-nowrap" style={{ translate: percent(-overhangAt(share)) }}>
              {tick.label}
            </span>
          </div>
        );
      })}
    </div>
  );
}
