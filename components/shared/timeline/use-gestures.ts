import { type RefObject, useEffect, useEffectEvent } from "react";

interface Gestures {
  /** `anchor` and `share` are fractions of the element's width. */
  onZoom(factor: number, anchor: number): void;
  onPan(share: number): void;
}

/** Less movement than this is a press on a mark. */
const DRAG_FROM_PX = 4;

/** Drag or scroll sideways to move; pinch, or scroll with Ctrl or ⌘, to zoom. Scrolling down is left to the page. */
export function useGestures(ref: RefObject<HTMLElement | null>, gestures: Gestures): void {
  const onZoom = useEffectEvent(gestures.onZoom);
  const onPan = useEffectEvent(gestures.onPan);

  useEffect(() => {
    const element = ref.current;
    if (!element) return;
    const anchorAt = (x: number) => (x - element.getBoundingClientRect().left) / element.clientWidth;
    const pointers = new Map<number, number>();
    let dragging = false;
    const stop = new AbortController();
    const options = { signal: stop.signal, passive: false };

    function wheel(event: WheelEvent) {
      const zooms = event.ctrlKey || event.metaKey;
      if (!zooms && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
      event.preventDefault();
      if (zooms) onZoom(Math.exp(-Math.max(-50, Math.min(50, event.deltaY)) / 100), anchorAt(event.clientX));
      else onPan(anchorAt(event.deltaX) - anchorAt(0));
    }

    function move({ pointerId, clientX }: PointerEvent) {
      const lastX = pointers.get(pointerId);
      if (lastX === undefined || (!dragging && Math.abs(clientX - lastX) < DRAG_FROM_PX)) return;
      // Capture also keeps the end of a drag from pressing the mark under it.
      element?.setPointerCapture(pointerId);
      dragging = true;
      pointers.set(pointerId, clientX);
      const otherX = [...pointers].find(([id]) => id !== pointerId)?.[1];
      if (otherX === undefined) onPan(anchorAt(lastX) - anchorAt(clientX));
      else onZoom(Math.max(Math.abs(clientX - otherX), 20) / Math.max(Math.abs(lastX - otherX), 20), anchorAt(otherX));
    }

    function lift({ pointerId }: PointerEvent) {
      pointers.delete(pointerId);
      dragging &&= pointers.size > 0;
    }

    element.addEventListener("wheel", wheel, options);
    element.addEventListener(
      "pointerdown",
      (event) => event.button === 0 && pointers.set(event.pointerId, event.clientX),
      options,
    );
    element.addEventListener("pointermove", move, options);
    window.addEventListener("pointerup", lift, options);
    window.addEventListener("pointercancel", lift, options);
    return () => stop.abort();
  }, [ref]);
}
