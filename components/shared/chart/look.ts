import type { Tone } from "@/components/shared/ui/tone";

/** Every mark is drawn in the current colour. */
export const markColour: Record<Tone, string> = {
  neutral: "text-ink-faint",
  good: "text-good-solid",
  warn: "text-warn-solid",
  held: "text-held-solid",
  bad: "text-bad-solid",
};

/** A bar's tone also sets its pattern, so that working, doubtful and bad can be told apart without colour. */
export const barFill: Record<Tone, string> = {
  neutral: "bg-current",
  good: "bg-current",
  held: "bg-current",
  warn: "border border-current bg-current/25",
  bad: "border border-current bg-[repeating-linear-gradient(135deg,currentColor_0_2px,transparent_2px_4px)]",
};

/** How a series is drawn, in a plot and in its legend. `bar` has the pattern of its tone, and `area` a pale fill. */
export type Shape = "bar" | "area" | "line" | "dashed";
