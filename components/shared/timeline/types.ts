export type MarkTone = "neutral" | "muted" | "good" | "notice" | "held" | "bad";

export interface Mark {
  id: string;
  /** Milliseconds since 1970. */
  start: number;
  /** Equal to `start` for an instant. Null while it goes on. */
  end: number | null;
  /** Written on the mark where there is room. */
  label: string;
  /** Says what it is and how it went, so that colour never stands alone. */
  name: string;
  tone: MarkTone;
  /** `outline` is for waiting, `striped` for what was cut short or is in doubt. */
  shape: "bar" | "outline" | "striped" | "diamond" | "dot";
}

export interface Lane {
  id: string;
  label: string;
  marks: readonly Mark[];
}

export interface Interval {
  start: number;
  end: number;
}
