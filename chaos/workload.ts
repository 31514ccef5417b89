import { createHash } from "node:crypto";

/** Milliseconds on the machine's monotonic clock, which all its processes share. */
export const now = (): number => Number(process.hrtime.bigint() / 1000n) / 1000;

/** An effect's key is its kind. */
export type EffectKind = "idempotent" | "reconcilable" | "plain";

interface Shape {
  /** It begins with a race between two calls, whose winner is its plan. */
  thinks?: boolean;
  rests?: boolean;
  /** In parallel. */
  effects: EffectKind[];
}

const shapes: Shape[] = [
  { thinks: true, effects: ["idempotent", "reconcilable", "plain"] },
  { thinks: true, rests: true, effects: ["reconcilable"] },
  { effects: [] },
  { effects: [] },
  { effects: ["plain", "reconcilable", "idempotent"] },
  { thinks: true, effects: ["plain"] },
];

export const shapeOf = (step: number): Shape => shapes[step % shapes.length] as Shape;

/** So short that the faults make pauses overdue. */
export const budget = { signalMs: 200, drainMs: 600, checkpointMs: 200 };

export const CHILD_STEPS = 2;

export interface Input {
  steps: number;
  /** The steps that take a message, and those that spawn and join a child. */
  receivesAt: number[];
  spawnsAt: number[];
  /** How often each step repeats its plan into the state, to make some states large. */
  padding: number;
}

/** All that one step was given. */
export interface Turn {
  plan: string;
  receipts: number[];
  message?: unknown;
  child?: { id: string; digest: string };
}

export interface Result {
  turns: Turn[];
  /** Of the padding as the last step found it. */
  digest: string;
}

export const digestOf = (pages: string[]): string => createHash("sha256").update(pages.join()).digest("hex");

/** What an effect's function sends to the ledger. */
export interface EffectRequest {
  runId: string;
  step: number;
  key: EffectKind;
  idempotencyKey: string;
  /** Names one call of `step`, as WORKER/NUMBER. It is also the operation's label, and so is in the event log. */
  entry: string;
  plan: string;
  /** Just before `ctx.effect`, and so before the gate. */
  askedAt: number;
}

export const workerOf = (entry: string | null): string => entry?.split("/")[0] ?? "";

export type Verdict = { happened: true; result: number } | { happened: false };
