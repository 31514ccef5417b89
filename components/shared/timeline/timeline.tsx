"use client";

import {
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useEffectEvent,
  useId,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { useResizeObserver } from "use-resize-observer";
import { useTimeFormat } from "@/components/shared/ui/time";
import { formatCount, formatDuration } from "@/lib/domain/shared/format";
import { foldAxis } from "./axis";
import { Backdrop } from "./backdrop";
import { type Canvas, isGroup, NARROW_PX, type Piece, packRows, placePieces } from "./layout";
import { ROW_PX } from "./look";
import { nearest, neighbour } from "./neighbour";
import { PieceButton } from "./piece-button";
import type { Interval, Lane, Mark, TimeWindow } from "./types";
import { UnloadedBand } from "./unloaded-band";
import { useGestures } from "./use-gestures";
import { useView } from "./use-view";
import { useWindow } from "./use-window";
import { frameOf, jump, pan, reveal, zoom, zoomTo } from "./view";
import { ZoomControls } from "./zoom-controls";

interface TimelineProps {
  /** Keep the array, and each lane's marks, the same between renders while they have not changed. */
  lanes: readonly Lane[];
  /** The span of the axis. Unfinished marks are drawn up to its end. */
  extent: Interval;
  /** Long gaps between these are folded. */
  busy: readonly Interval[];
  selectedId: string | null;
  onSelect(id: string): void;
  /** Shown before the zoom controls. */
  heading?: ReactNode;
  /** For lanes that are loaded by window: is told which stretch of time they should cover. */
  onWindow?(window: TimeWindow): void;
  /** The lanes are still those of an earlier window. */
  isLoading?: boolean;
  /** What to zoom in on when a mark is selected from elsewhere, if the lanes are only a summary. */
  aroundSelected?: Interval | undefined;
  /** A change of it brings the selected mark back on screen. */
  revealKey?: number;
  /** How much of the axis to show after a jump from the whole of it to one end. */
  closeUpShare?: number;
}

const LANE_PADDING_PX = 2;
const NEIGHBOURS_SHOWN = 6;

function spanOf(marks: readonly Mark[], now: number): Interval {
  return { start: Math.min(...marks.map(({ start }) => start)), end: Math.max(...marks.map(({ end }) => end ?? now)) };
}

/**
 * Lanes of marks on one zoomable axis. It is one tab stop: the arrow keys move within it. Its view is in the address,
 * so a page can have only one.
 */
export function Timeline(props: TimelineProps) {
  const { lanes, extent, busy, selectedId, onSelect, heading, aroundSelected, closeUpShare = 1 / 8 } = props;
  const plot = useRef<HTMLDivElement>(null);
  const helpId = useId();
  const format = useTimeFormat();
  const { width = 0 } = useResizeObserver({ ref: plot });
  const isMeasured = width > 0;
  const { view, isChosen, show, move } = useView();
  const [focus, setFocus] = useState<{ laneId: string; markId: string; time: number } | null>(null);

  const axis = useMemo(
    () => foldAxis({ start: extent.start, end: extent.end }, busy),
    [extent.start, extent.end, busy],
  );
  const rows = useMemo(() => lanes.map(({ marks }) => packRows(marks)), [lanes]);
  const frame = frameOf(axis, view);
  const frameUnits = frame.to - frame.from;
  useWindow(axis, frame, props.onWindow);
  const canvas = useMemo((): Canvas => {
    const msPerPx = (frame.to - frame.from) / width;
    return { width, msPerPx, now: extent.end, xOf: (time) => (axis.offsetOf(time) - frame.from) / msPerPx };
  }, [axis, frame.from, frame.to, width, extent.end]);
  const placed = useMemo(
    () => rows.map((laneRows) => (canvas.width > 0 ? placePieces(laneRows, canvas, selectedId) : [])),
    [rows, canvas, selectedId],
  );
  const all = placed.flat();
  const focusedLane = placed[lanes.findIndex(({ id }) => id === focus?.laneId)] ?? [];
  const tabStop =
    all.find(({ mark }) => mark.id === (focus?.markId ?? selectedId)) ??
    nearest(focusedLane, focus?.time ?? 0) ??
    all[0];

  const panBy = (share: number) => show(pan(axis, view, share));
  const jumpTo = (edge: "start" | "end") =>
    show(jump(axis, edge, frameUnits < axis.units ? frameUnits : axis.units * closeUpShare));
  useGestures(plot, {
    onZoom: (factor, anchor) => move((current) => zoom(axis, current, factor, anchor)),
    onPan: (share) => move((current) => pan(axis, current, share)),
  });

  function zoomAround(factor: number, piece: Piece | undefined) {
    const followsEnd = view?.endsAt === null || (view === null && all.some(({ mark }) => mark.end === null));
    show(zoom(axis, view, factor, piece ? (piece.left + piece.right) / 2 / width : followsEnd ? 1 : 0.5));
  }

  const selected = useMemo(
    () => lanes.flatMap(({ marks }) => marks.find(({ id }) => id === selectedId) ?? [])[0],
    [lanes, selectedId],
  );
  // A mark that was picked from elsewhere is brought on screen, close enough to tell it from its neighbours. But a
  // link that names both a mark and a view opens on that view.
  const inViewId = useRef(isChosen ? selectedId : null);
  const revealSelected = useEffectEvent((..._causes: unknown[]) => {
    if (!selected) return;
    const staysPut = selected.id === inViewId.current;
    inViewId.current = null;
    if (staysPut) return;
    if (aroundSelected) return show(zoomTo(axis, aroundSelected));
    const marks = lanes.find((lane) => lane.marks.includes(selected))?.marks ?? [];
    const index = marks.indexOf(selected);
    const around = marks.slice(Math.max(index - NEIGHBOURS_SHOWN, 0), index + NEIGHBOURS_SHOWN + 1);
    const span = spanOf(around, extent.end);
    const isCrowded =
      around.length > NEIGHBOURS_SHOWN && canvas.xOf(span.end) - canvas.xOf(span.start) < around.length * NARROW_PX;
    show(isCrowded ? zoomTo(axis, span) : reveal(axis, view, spanOf([selected], extent.end)));
  });
  useEffect(() => {
    if (isMeasured) revealSelected(selected?.id, props.revealKey);
  }, [selected?.id, props.revealKey, isMeasured]);

  // A zoom or a new event can merge the focused mark away. The focus then goes to the nearest piece, not to the page.
  const hadFocus = useRef(false);
  const focusOn = (piece: Piece | undefined) =>
    plot.current
      ?.querySelector<HTMLElement>(`[data-mark="${CSS.escape(piece?.mark.id ?? "")}"]`)
      ?.focus({ preventScroll: true });
  useLayoutEffect(() => {
    if (hadFocus.current && document.activeElement === document.body) focusOn(tabStop);
  });

  function onKeyDown(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey || event.altKey || !tabStop) return;
    const next = neighbour(placed, tabStop, event.key);
    if (next === tabStop) jumpTo(event.key === "Home" ? "start" : "end");
    else if (next) focusOn(next);
    else if (event.key === "+" || event.key === "=") zoomAround(2, tabStop);
    else if (event.key === "-") zoomAround(1 / 2, tabStop);
    else if (event.key === "0") show(null);
    else if (event.key === "ArrowLeft" || event.key === "ArrowRight") panBy(event.key === "ArrowLeft" ? -0.5 : 0.5);
    else if (!event.key.startsWith("Arrow")) return;
    event.preventDefault();
  }

  function press(piece: Piece) {
    const closer = zoomTo(axis, piece);
    if (isGroup(piece) && (closer?.units ?? axis.units) <= frameUnits * 0.9) return show(closer);
    if (piece.mark.isSummary) return zoomAround(4, piece);
    // A group is selected like one mark if its marks overlap in time, because they stay together at any zoom.
    inViewId.current = piece.mark.id;
    show(view);
    onSelect(piece.mark.id);
  }

  function nameOf({ mark, worst, count, start, end }: Piece, lane: Lane): string {
    const trouble = worst.tone === "bad" || worst.tone === "notice" ? `, including ${worst.name}` : "";
    if (count > 1) return `${lane.label}: ${formatCount(count)} marks from ${format(start, "time")}${trouble}. Zoom in`;
    if (mark.isSummary) return `${mark.name}, from ${format(start, "time")}. Zoom in`;
    const length = mark.end === null ? ", ongoing" : end > start ? `, ${formatDuration(end - start)}` : "";
    return `${mark.name}, ${format(start, "time")}${length}`;
  }

  const heightOf = (lane: number) => Math.max(rows[lane]?.length ?? 1, 1) * ROW_PX + 2 * LANE_PADDING_PX;
  return (
    <div>
      <div className="mb-2 flex min-h-11 flex-wrap items-center justify-end gap-x-4 border-b px-4 py-2">
        {heading}
        <ZoomControls
          zoomed={view !== null}
          onZoom={(factor) =>
            zoomAround(
              factor,
              all.find(({ mark }) => mark.id === selectedId),
            )
          }
          onPan={panBy}
          onJump={jumpTo}
          onReset={() => show(null)}
        />
      </div>
      <div className="flex pr-4 pl-4">
        <div aria-hidden className="w-20 shrink-0 pt-6 text-ink-faint text-xs sm:w-24">
          {lanes.map((lane, index) => (
            <div key={lane.id} className="truncate border-t pr-1 leading-7" style={{ height: heightOf(index) }}>
              {lane.label}
            </div>
          ))}
        </div>
        <div
          ref={plot}
          role="toolbar"
          aria-label="Marks"
          aria-describedby={helpId}
          className="relative isolate min-w-0 flex-1 touch-pan-y select-none py-6"
          onKeyDown={onKeyDown}
          onFocus={() => {
            hadFocus.current = true;
          }}
          onBlur={({ target }) => {
            // Removing the focused element also blurs it, in some browsers.
            queueMicrotask(() => {
              if (target.isConnected && !plot.current?.contains(document.activeElement)) hadFocus.current = false;
            });
          }}
        >
          {isMeasured && <Backdrop axis={axis} frame={frame} canvas={canvas} />}
          {lanes.map((lane, index) => (
            <fieldset
              key={lane.id}
              aria-label={lane.label}
              aria-busy={props.isLoading}
              className="relative border-t"
              style={{ height: heightOf(index) }}
            >
              {isMeasured &&
                lane.unloaded?.map((stretch) => <UnloadedBand key={stretch.start} stretch={stretch} canvas={canvas} />)}
              <div className="relative" style={{ top: LANE_PADDING_PX }}>
                {placed[index]?.map((piece) => (
                  <PieceButton
                    key={piece.mark.id}
                    piece={piece}
                    name={nameOf(piece, lane)}
                    selected={piece.mark.id === selectedId}
                    tabStop={piece === tabStop}
                    onPress={() => press(piece)}
                    onFocus={() => setFocus({ laneId: lane.id, markId: piece.mark.id, time: piece.start })}
                  />
                ))}
              </div>
            </fieldset>
          ))}
        </div>
      </div>
      <p id={helpId} className="sr-only">
        Arrow keys move between marks and lanes. Enter opens a mark, or zooms in on a group. Plus and minus zoom, and 0
        shows all. Home and End go to the first and last mark on screen, and from there to the start and the end.
      </p>
    </div>
  );
}
