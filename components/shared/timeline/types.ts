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
  /** It stands for many things that are not loaded. Pressing it zooms in on them, and selects nothing. */
  isSummary?: boolean;
}

export interface Lane {
  id: string;
  label: string;
  marks: readonly Mark[];
  /** The stretches in which `marks` is not all that happened. */
  unloaded?: readonly Unloaded[];
}

export interface Unloaded extends Interval {
  /** Written on the stretch, such as "Loading". */
  note: string;
}

/** A stretch of time to load. Without `from` it reaches back to the start, and without `to` it follows the end. */
export interface TimeWindow {
  from?: number | undefined;
  to?: number | undefined;
}

export interface Interval {
  start: number;
  end: number;
}
