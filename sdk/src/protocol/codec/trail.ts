import { EncodingError, type EncodingErrorCode } from "./error.ts";

/** A key, an index, or a place in a Map or Set. */
export type Segment = string | number | { of: "keys" | "values"; index: number };

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
const SHOWN_KEY_LENGTH = 60;
const SHOWN_SEGMENTS = 12;

/** Where a walk through a value has got to. It becomes text only when there is an error to report. */
export class Trail {
  readonly root: string;
  readonly #maxDepth: number;
  readonly #segments: Segment[] = [];

  constructor(root: string, maxDepth: number) {
    this.root = root;
    this.#maxDepth = maxDepth;
  }

  get depth(): number {
    return this.#segments.length;
  }

  push(segment: Segment): void {
    this.#segments.push(segment);
  }

  pop(): void {
    this.#segments.pop();
  }

  /** Call on reaching anything that can hold other values. */
  checkDepth(): void {
    if (this.depth >= this.#maxDepth) throw this.error("too_deep", `is nested more than ${this.#maxDepth} levels deep`);
  }

  error(code: EncodingErrorCode, problem: string): EncodingError {
    const parts = this.#segments.map(show);
    if (parts.length > SHOWN_SEGMENTS) parts.splice(SHOWN_SEGMENTS / 2, parts.length - SHOWN_SEGMENTS, "…");
    return new EncodingError(code, this.root + parts.join(""), problem);
  }
}

function show(segment: Segment): string {
  if (typeof segment === "number") return `[${segment}]`;
  if (typeof segment === "object") return `.${segment.of}()[${segment.index}]`;
  const key = segment.length > SHOWN_KEY_LENGTH ? `${segment.slice(0, SHOWN_KEY_LENGTH)}…` : segment;
  return IDENTIFIER.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
}
