import type { Mark, MarkTone } from "./types";

export const ROW_PX = 24;

/** Every shape is drawn in the current colour. */
export const toneColour: Record<MarkTone, string> = {
  muted: "text-line-strong",
  neutral: "text-ink-faint",
  good: "text-good-solid",
  notice: "text-warn-solid",
  held: "text-held-solid",
  bad: "text-bad-solid",
};

export const stripes = "bg-[repeating-linear-gradient(135deg,currentColor_0_1px,transparent_1px_5px)]";

export const shapeStyle: Record<Mark["shape"], string> = {
  bar: "inset-x-0 inset-y-[3px] rounded-[3px] border border-current/60 border-l-2 border-l-current bg-current/20",
  outline: "inset-x-0 inset-y-[3px] rounded-[3px] border border-current border-dashed",
  striped:
    "inset-x-0 inset-y-[3px] rounded-[3px] border border-current/70 bg-[repeating-linear-gradient(135deg,color-mix(in_srgb,currentColor_16%,transparent)_0_2px,transparent_2px_6px)]",
  diamond: "top-1/2 left-1/2 size-2 -translate-1/2 rotate-45 rounded-[1px] bg-current",
  dot: "top-1/2 left-1/2 size-2 -translate-1/2 rounded-full bg-current",
};

export const groupStyle =
  "inset-x-0 inset-y-[5px] rounded-[2px] bg-[repeating-linear-gradient(90deg,currentColor_0_2px,transparent_2px_3px)] opacity-70";
