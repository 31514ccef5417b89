import { createUseGesture, dragAction, pinchAction, wheelAction } from "@use-gesture/react";
import { type RefObject, useEffect } from "react";

interface Gestures {
  /** `anchor` and `share` are fractions of the element's width. */
  onZoom(factor: number, anchor: number): void;
  onPan(share: number): void;
}

const useGesture = createUseGesture([dragAction, pinchAction, wheelAction]);

/** One notch of a mouse wheel reports 100 px or more, which would zoom too far at once. */
const MOST_WHEEL_PX = 50;

/** Drag or scroll sideways to move; pinch, or scroll with Ctrl or ⌘, to zoom. Scrolling down is left to the page. */
export function useGestures(ref: RefObject<HTMLElement | null>, { onZoom, onPan }: Gestures): void {
  const shareOf = (px: number) => px / (ref.current?.clientWidth || 1);
  const anchorAt = (x: number) => shareOf(x - (ref.current?.getBoundingClientRect().left ?? 0));

  useGesture(
    {
      onDrag({ delta: [dx], pinching }) {
        if (dx !== 0 && !pinching) onPan(-shareOf(dx));
      },
      onPinch({ offset: [scale], origin: [x], memo: scaleBefore = scale }) {
        onZoom(scale / scaleBefore, anchorAt(x));
        return scale;
      },
      onWheel({ event, delta: [dx, dy], last }) {
        const zooms = event.ctrlKey || event.metaKey;
        if (last || (!zooms && Math.abs(dx) <= Math.abs(dy))) return;
        event.preventDefault();
        if (!zooms) return onPan(shareOf(dx));
        onZoom(Math.exp(-Math.max(-MOST_WHEEL_PX, Math.min(MOST_WHEEL_PX, dy)) / 100), anchorAt(event.clientX));
      },
    },
    {
      target: ref,
      eventOptions: { passive: false },
      // `filterTaps` keeps the end of a drag from pressing a mark. The pointer is not captured, because the mark under
      // it may be removed during the drag.
      drag: { filterTaps: true, pointer: { capture: false, keys: false } },
      // The library's own wheel zoom is linear, so that one notch of a mouse wheel would take the scale to zero.
      pinch: { pinchOnWheel: false },
    },
  );

  // In a pinch, each finger is captured by the element that it first touched. If zooming removes that mark, the browser
  // tells the document. The finger is then captured again, or its lifting could be missed and the pinch never end.
  useEffect(() => {
    const recapture = ({ target, pointerId, buttons }: PointerEvent) => {
      if (target === document && buttons !== 0) ref.current?.setPointerCapture(pointerId);
    };
    document.addEventListener("lostpointercapture", recapture);
    return () => document.removeEventListener("lostpointercapture", recapture);
  }, [ref]);
}
