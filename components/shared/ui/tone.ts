/** Colour means state: `good` is working, `warn` is on its way or doubtful, `held` is stopped, `bad` needs a person. */
export type Tone = "neutral" | "good" | "warn" | "held" | "bad";

export const toneText: Record<Tone, string> = {
  neutral: "text-ink-soft",
  good: "text-good",
  warn: "text-warn",
  held: "text-held",
  bad: "text-bad",
};

export const toneSoft: Record<Tone, string> = {
  neutral: "bg-muted",
  good: "bg-good-soft",
  warn: "bg-warn-soft",
  held: "bg-held-soft",
  bad: "bg-bad-soft",
};

export const toneSolid: Record<Tone, string> = {
  neutral: "bg-ink-faint",
  good: "bg-good-solid",
  warn: "bg-warn-solid",
  held: "bg-held-solid",
  bad: "bg-bad-solid",
};
