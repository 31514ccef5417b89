import { clsx } from "clsx";
import type { ComponentProps } from "react";
import { type Tone, toneSoft, toneText } from "./tone";

export function Badge({ tone = "neutral", className, ...rest }: ComponentProps<"span"> & { tone?: Tone }) {
  return (
    <span
      className={clsx(
        "inline-flex h-5 shrink-0 items-center gap-1 whitespace-nowrap rounded px-1.5 font-medium text-xs [&_svg]:size-3",
        toneSoft[tone],
        toneText[tone],
        className,
      )}
      {...rest}
    />
  );
}

export function Kbd({ className, ...rest }: ComponentProps<"kbd">) {
  const style = "inline-flex h-5 min-w-5 items-center justify-center rounded border bg-surface px-1 font-sans text-xs";
  return <kbd className={clsx(style, "text-ink-soft", className)} {...rest} />;
}
