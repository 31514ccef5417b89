"use client";

import { clsx } from "clsx";
import { LoaderCircle } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { type ButtonLook, buttonStyle } from "./button-style";
import { toast } from "./toast";

export interface ButtonProps extends ComponentProps<"button">, ButtonLook {
  icon?: ReactNode;
  pending?: boolean;
  /** Disables it, and says why on hover, on a press and to a screen reader. It stays focusable for that. */
  disabledReason?: string | undefined;
}

export function Button({ variant, size, icon, pending, disabledReason, className, children, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      {...rest}
      title={disabledReason ?? rest.title}
      aria-disabled={disabledReason ? true : undefined}
      aria-busy={pending || undefined}
      className={clsx(buttonStyle({ variant, size }), className)}
      onClick={(event) => {
        if (!disabledReason && !pending) return rest.onClick?.(event);
        event.preventDefault();
        if (disabledReason) toast(disabledReason);
      }}
    >
      {pending ? <LoaderCircle aria-hidden className="motion-safe:animate-spin" /> : icon}
      {children}
    </button>
  );
}
