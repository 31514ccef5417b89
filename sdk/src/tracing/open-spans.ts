import type { Span } from "@opentelemetry/api";

const FIRST_SWEEP = 64;

/** Spans that may not have ended. Nothing says when one does, so those that have are swept out as the set doubles. */
export class OpenSpans {
  #spans = new Set<Span>();
  #sweepAt = FIRST_SWEEP;

  add(span: Span): void {
    this.#spans.add(span);
    if (this.#spans.size < this.#sweepAt) return;
    this.#spans = new Set(this.#stillOpen());
    this.#sweepAt = Math.max(FIRST_SWEEP, this.#spans.size * 2);
  }

  /** Gives those that have not ended, children before their parents, and forgets them all. */
  take(): Span[] {
    const spans = this.#stillOpen().reverse();
    this.#spans.clear();
    return spans;
  }

  #stillOpen(): Span[] {
    return [...this.#spans].filter((span) => span.isRecording());
  }
}
