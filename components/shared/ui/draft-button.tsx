"use client";

import { clsx } from "clsx";
import { Button, type ButtonProps } from "./button";
import { useHasDraft } from "./use-draft";

/** A button that opens a form in a dialog. It has a dot while the viewer has a draft of that form. */
export function DraftButton({ draft, className, children, ...button }: ButtonProps & { draft: string | null }) {
  const hasDraft = useHasDraft(draft) && !button.disabledReason;
  return (
    <Button {...button} {...(hasDraft && { title: "Has an unsaved draft" })} className={clsx("relative", className)}>
      {children}
      {hasDraft && <span className="absolute -top-1 -right-1 size-2 rounded-full bg-warn-solid ring-2 ring-surface" />}
    </Button>
  );
}
