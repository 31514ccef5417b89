"use client";

import { clsx } from "clsx";
import { X } from "lucide-react";
import { Dialog as Primitive } from "radix-ui";
import { type KeyboardEvent, type ReactElement, type ReactNode, useRef } from "react";
import { Button } from "./button";
import { FormContext } from "./form-context";
import { useDiscard } from "./use-draft";

export const dialogStyles = {
  overlay: "fixed inset-0 z-40 flex items-start justify-center overflow-y-auto bg-scrim p-3 sm:py-[10vh]",
  content:
    "relative w-full min-w-0 rounded-xl border bg-surface p-5 shadow-float outline-none motion-safe:animate-appear",
  title: "wrap-anywhere pr-8 font-semibold text-base",
  description: "wrap-anywhere mt-1 text-ink-soft",
};

interface DialogProps {
  title: ReactNode;
  description?: ReactNode;
  /** The Button that opens it, and gets the focus back. */
  trigger?: ReactElement;
  open?: boolean;
  onOpenChange?(open: boolean): void;
  wide?: boolean;
  /** Mounted only while it is open, so queries inside start afresh. What was typed comes back from its draft. */
  children: ReactNode;
}

export function Dialog({ title, description, trigger, open, onOpenChange, wide, children }: DialogProps) {
  const closeButton = useRef<HTMLButtonElement>(null);

  /** Radix gives Escape only to whatever opened last, which may be a toast that appeared over this dialog. */
  function closeOnEscape({ key, target, currentTarget }: KeyboardEvent<HTMLElement>) {
    if (key === "Escape" && currentTarget.contains(target as Node)) closeButton.current?.click();
  }

  return (
    <Primitive.Root open={open} onOpenChange={onOpenChange}>
      {trigger && <Primitive.Trigger asChild>{trigger}</Primitive.Trigger>}
      <Primitive.Portal>
        <Primitive.Overlay className={dialogStyles.overlay}>
          <Primitive.Content
            {...(description ? {} : { "aria-describedby": undefined })}
            onKeyDown={closeOnEscape}
            className={clsx(dialogStyles.content, wide ? "max-w-2xl" : "max-w-md")}
          >
            <Primitive.Title className={dialogStyles.title}>{title}</Primitive.Title>
            {description && (
              <Primitive.Description className={dialogStyles.description}>{description}</Primitive.Description>
            )}
            <div className="mt-4">
              <FormContext value={null}>{children}</FormContext>
            </div>
            <Primitive.Close asChild ref={closeButton}>
              <Button variant="ghost" size="icon" aria-label="Close" icon={<X />} className="absolute top-4 right-4" />
            </Primitive.Close>
          </Primitive.Content>
        </Primitive.Overlay>
      </Primitive.Portal>
    </Primitive.Root>
  );
}

/** Closes the dialog and discards its form's draft. Every other way of closing it keeps the draft. */
export function DialogCancel({ children = "Cancel" }: { children?: ReactNode }) {
  return (
    <Primitive.Close asChild>
      <Button onClick={useDiscard()}>{children}</Button>
    </Primitive.Close>
  );
}
