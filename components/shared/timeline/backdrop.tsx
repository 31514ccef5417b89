import { clsx } from "clsx";
import { useTimeFormat } from "@/components/shared/ui/time";
import { formatAge } from "@/lib/domain/shared/format";
import { DAY_MS } from "@/lib/domain/shared/time";
import type { Axis } from "./axis";
import type { Canvas } from "./layout";
import { stripes } from "./look";
import { ticksOf } from "./ticks";
import type { Frame } from "./view";

const TICK_ROOM_PX = 96;
const FOLD_LABEL_ROOM_PX = 64;

/** What lies behind the marks: the times along the top, and the folds with their lengths along the bottom. */
export function Backdrop({ axis, frame, canvas: { width, xOf } }: { axis: Axis; frame: Frame; canvas: Canvas }) {
  const format = useTimeFormat();
  const { stepMs, times } = ticksOf(axis, frame, Math.max(2, Math.floor(width / TICK_ROOM_PX)));
  const style = stepMs < 1000 ? "precise" : axis.end - axis.start > DAY_MS ? "dateTime" : "time";
  const labelPx = style === "time" ? 56 : 96;
  let labelledTo = Number.NEGATIVE_INFINITY;
  const folds = axis.folds.flatMap((fold) => {
    const [left, right] = [Math.max(xOf(fold.start), 0), Math.min(xOf(fold.end), width)];
    if (right - left < 3) return [];
    const labelled = right > labelledTo + FOLD_LABEL_ROOM_PX;
    if (labelled) labelledTo = right;
    return { ...fold, left, right, labelled };
  });
  return (
    <div aria-hidden className="pointer-events-none absolute inset-0 text-[0.6875rem] text-ink-faint leading-6">
      {times.map((time) => (
        <div
          key={time}
          className="absolute top-1 bottom-6 whitespace-nowrap border-l pl-1 leading-4"
          style={{ left: xOf(time) }}
        >
          {xOf(time) + labelPx <= width && format(time, style)}
        </div>
      ))}
      {folds.map(({ start, end, left, right, labelled }) => (
        <div key={start} className="absolute inset-y-6" style={{ left, width: right - left }}>
          <div className={clsx("size-full border-x text-line", stripes)} />
          {labelled && (
            <span className="absolute top-full right-0 whitespace-nowrap">{formatAge(end - start)} idle</span>
          )}
        </div>
      ))}
    </div>
  );
}
