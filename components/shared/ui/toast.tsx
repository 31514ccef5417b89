"use client";

import { clsx } from "clsx";
import { CircleAlert, X } from "lucide-react";
import { Toast as Primitive } from "radix-ui";
import { useEffect, useRef, useState } from "react";
import { buttonStyle } from "./button-style";

interface Toast {
  id: number;
  message: string;
  tone: "neutral" | "bad";
}

const SHOWN_MS = 5000;
const MOST_SHOWN = 3;

let lastId = 0;
let show: ((toast: Toast) => void) | undefined;

/** A `bad` toast stays until it is dismissed, so that nobody misses a Pause that did not arrive. */
export function toast(message: string, tone: Toast["tone"] = "neutral"): void {
  show?.({ id: ++lastId, message, tone });
}

export function Toaster() {
  const [toasts, setToasts] = useState<Toast[]>([]);
  const viewport = useRef<HTMLOListElement>(null);
  useEffect(() => {
    // A repeated message replaces the earlier one. Its new id makes a screen reader announce it again.
    show = (next) =>
      setToasts((shown) => [...shown.filter(({ message }) => message !== next.message), next].slice(-MOST_SHOWN));
    return () => {
      show = undefined;
    };
  }, []);

  function remove(id: number) {
    // Radix moves the focus from a dismissed toast to the viewport, and stops its timers until the focus leaves. It
    // only watches for that while there are toasts, so without this the next toast would never time out.
    if (toasts.length === 1) viewport.current?.blur();
    setToasts((shown) => shown.filter((each) => each.id !== id));
  }

  /** Radix closes the newest toast when Escape is pressed anywhere, even if that was meant for a field or a dialog. */
  function keepUnlessFocused(event: KeyboardEvent) {
    if (!viewport.current?.contains(document.activeElement)) event.preventDefault();
  }

  return (
    <Primitive.Provider duration={SHOWN_MS} swipeDirection="up">
      {toasts.map(({ id, message, tone }) => (
        <Primitive.Root
          key={id}
          open
          onOpenChange={() => remove(id)}
          onEscapeKeyDown={keepUnlessFocused}
          type={tone === "bad" ? "foreground" : "background"}
          duration={tone === "bad" ? Number.POSITIVE_INFINITY : undefined}
          className={clsx(
            "pointer-events-auto flex max-w-md items-center gap-2 rounded-lg border py-1.5 pr-1.5 pl-3 shadow-float",
            "data-[swipe=move]:translate-y-(--radix-toast-swipe-move-y)",
            tone === "bad" ? "border-bad-solid bg-bad-soft text-bad" : "bg-surface",
          )}
        >
          {tone === "bad" && <CircleAlert aria-hidden className="size-4 shrink-0" />}
          <Primitive.Description className="wrap-anywhere min-w-0">{message}</Primitive.Description>
          <Primitive.Close aria-label="Dismiss" className={buttonStyle({ variant: "ghost", size: "icon" })}>
            <X aria-hidden />
          </Primitive.Close>
        </Primitive.Root>
      ))}
      <Primitive.Viewport
        ref={viewport}
        className="pointer-events-none fixed inset-x-3 top-14 z-50 flex flex-col items-center gap-2 outline-none"
      />
    </Primitive.Provider>
  );
}
