"use client";

import { type FocusEvent, type PointerEvent, useState } from "react";

/**
 * Keeps rows where they are while a mouse is over them or the keyboard is among them. Spread `handlers` on their
 * container, and draw `ids`. A change of `view` (a filter, a page) is the user's own, and is followed at once.
 */
export function useSteadyOrder(currentIds: string[], view = "") {
  const [pointing, setPointing] = useState(false);
  const [focused, setFocused] = useState(false);
  const [kept, setKept] = useState<{ ids: string[]; view: string } | null>(null);
  const isSteady = (pointing || focused) && currentIds.length + (kept?.ids.length ?? 0) > 0;
  if (isSteady && kept?.view !== view) setKept({ ids: currentIds, view });
  if (!isSteady && kept) setKept(null);
  return {
    ids: isSteady && kept?.view === view ? kept.ids : currentIds,
    handlers: {
      onPointerMove: (event: PointerEvent) => setPointing(event.pointerType !== "touch"),
      onPointerLeave: () => setPointing(false),
      onFocus: (event: FocusEvent) => setFocused(event.target.matches(":focus-visible")),
      onBlur: (event: FocusEvent) => setFocused(event.currentTarget.contains(event.relatedTarget) && focused),
    },
  };
}
