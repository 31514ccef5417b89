"use client";

import { clsx } from "clsx";
import { CircleAlert, X } from "lucide-react";
import { useEffect, useState } from "react";
import { buttonStyle } from "./button-style";

interface Toast {
  message: string;
  tone: "neutral" | "bad";
}

const shownMs = 5000;
let show: ((toast: Toast) => void) | undefined;

/** A failure stays until it is dismissed: a Pause that did not arrive must not be missed. */
export function toast(message: string, tone: Toast["tone"] = "neutral"): void {
  show?.({ message, tone });
}

export function Toaster() {
  const [toasts, setToasts] = useState<Toast[]>([]);
  useEffect(() => {
    show = (next) => {
      setToasts((shown) => [...shown.filter(({ message }) => message !== next.message).slice(-2), next]);
      if (next.tone !== "bad") setTimeout(() => setToasts((shown) => shown.filter((each) => each !== next)), shownMs);
    };
    return () => {
      show = undefined;
    };
  }, []);

  return (
    <div
      aria-live="polite"
      className="pointer-events-none fixed inset-x-3 top-14 z-50 flex flex-col items-center gap-2"
    >
      {toasts.map((each) => (
        <div
          key={each.message}
          role={each.tone === "bad" ? "alert" : undefined}
          className={clsx(
            "pointer-events-auto flex max-w-md items-center gap-2 rounded-lg border py-1.5 pr-1.5 pl-3 shadow-float",
            each.tone === "bad" ? "border-bad-solid bg-bad-soft text-bad" : "bg-surface",
          )}
        >
          {each.tone === "bad" && <CircleAlert aria-hidden className="size-4 shrink-0" />}
          <p className="wrap-anywhere min-w-0">{each.message}</p>
          <button
            type="button"
            aria-label="Dismiss"
            className={buttonStyle({ variant: "ghost", size: "icon" })}
            onClick={() => setToasts(toasts.filter((other) => other !== each))}
          >
            <X aria-hidden />
          </button>
        </div>
      ))}
    </div>
  );
}
