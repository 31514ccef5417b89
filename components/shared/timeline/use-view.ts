import { useEffect, useEffectEvent, useRef, useState } from "react";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import { paramsOfView, type View, viewOfParams } from "./view";

/** A gesture moves the view at every frame, and browsers refuse to change the address that often. */
const GESTURE_REST_MS = 200;

/** The timeline's view, which lives in the address as `zoom` and `until`. */
export function useView() {
  const [params, setParams] = useUrlParams();
  const [view, setView] = useState(() => viewOfParams(params));
  const latest = useRef(view);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);

  function change(next: View) {
    clearTimeout(timer.current);
    timer.current = undefined;
    latest.current = next;
    setView(next);
  }

  function show(next: View) {
    change(next);
    setParams(paramsOfView(next));
  }

  // A link can change the address too. `params` lags behind our own changes, so the address itself is read.
  const followAddress = useEffectEvent((_params: unknown) => {
    const linked = viewOfParams(new URLSearchParams(location.search));
    const isShown = JSON.stringify(paramsOfView(linked)) === JSON.stringify(paramsOfView(latest.current));
    if (!isShown && timer.current === undefined) change(linked);
  });
  useEffect(() => followAddress(params), [params]);
  useEffect(() => () => clearTimeout(timer.current), []);

  return {
    view,
    /** Whether the address names a view. If it does not, the timeline may pick one that shows the selected mark. */
    isChosen: params.has("zoom"),
    show,
    /** For each frame of a gesture. */
    move(update: (current: View) => View) {
      change(update(latest.current));
      timer.current = setTimeout(() => show(latest.current), GESTURE_REST_MS);
    },
  };
}
