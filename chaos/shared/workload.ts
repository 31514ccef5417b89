import { createHash } from "node:crypto";

/** Milliseconds on the machine's monotonic clock, which all its processes share. */
export const now = (): number => Number(process.hrtime.bigint() / 1000n) / 1000;

export const effectKinds = ["idempotent", "reconcilable", "plain"] as const;
export type EffectKind = (typeof effectKinds)[number];

/**
 * In TypeScript an effect's key is its kind, or for a payment KIND:STEP:TRY. In Python it begins with the effect's name,
 * which is KIND, "KIND payment", or for a plain payment just "payment".
 */
export const kindOf = (key: string): EffectKind => effectKinds.find((kind) => key.startsWith(kind)) ?? "plain";

/** The ways of writing an agent. Each has a parent and a child, which do the same work as the others'. */
export const styles = {
  TypeScript: { parent: "parent", child: "child" },
  "async Python": { parent: "async-parent", child: "async-child" },
  "plain Python": { parent: "sync-parent", child: "sync-child" },
};
export type Style = (typeof styles)[keyof typeof styles];

/** To pick from. Each language has an equal chance. */
export const stylesInUse = (hasPython: boolean): Style[] => [
  styles.TypeScript,
  ...(hasPython ? Object.values(styles) : []),
];

export const isChild = (agent: string): boolean => Object.values(styles).some(({ child }) => child === agent);

export const isInPython = (agent = ""): boolean => /^a?sync-/.test(agent);

/** An effect whose error the step catches. It is tried again under a new key, at once or in the next step, or not at all. */
export interface Payment {
  step: number;
  kind: EffectKind;
  onError: "repeat" | "repeat-later" | "move-on";
}

/** The label of payments, since only an effect with the same label is a repeat. */
export const PAYMENT = "payment";

export const orderOf = (runId: string, { step }: Pick<Payment, "step">): string =>
  `the order of run ${runId}, step ${step}`;

interface Shape {
  /** It begins with a race between two calls, whose winner is its plan. */
  thinks?: boolean;
  rests?: boolean;
  /** In parallel. */
  effects: EffectKind[];
}

export const shapes: Shape[] = [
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

export const WORKER_TIMEOUT_MS = 2000;
/** An admission lasts for two heartbeats, of which a time-out has five. */
export const ADMISSION_MS = (2 * WORKER_TIMEOUT_MS) / 5;

export const TEAMS = ["red", "green", "blue"];

/** A pausing rule on the effects of one team: for each of its runs with their descendants, or for all of them together. */
export interface Limit {
  team: string;
  effects: number;
  isShared: boolean;
}

export const limits: Limit[] = [
  { team: "red", effects: 5, isShared: false },
  { team: "green", effects: 12, isShared: true },
];

/** What every call and effect says that it used. Sums of this cost need no rounding. */
export const USED = { inputTokens: 7, outputTokens: 3, costUsd: 0.25 };

export interface Input {
  steps: number;
  /** The steps that take a message, and those that spawn and join a child. */
  receivesAt: number[];
  spawnsAt: number[];
  /** The input of its children, and their agent. */
  child?: Input;
  childAgent?: string;
  payments: Payment[];
  /** How often each step repeats its plan into the state, to make some states large. */
  padding: number;
  /** Its calls take ten times as long. Many such runs stop together with nothing to store, so workers vouch for them. */
  ponders?: boolean;
}

export const childless: Input = { steps: 1, receivesAt: [], spawnsAt: [], payments: [], padding: 1 };

/** All that one step was given. */
export interface Turn {
  plan: string;
  receipts: number[];
  /** The receipts of the payments that it tried, by the step that first did. Null if it gave up. */
  paid: Record<number, number | null>;
  message?: unknown;
  child?: { id: string; digest: string };
}

export interface Result {
  turns: Turn[];
  /** The digest of the padding, as the last step found it. */
  digest: string;
}

export const digestOf = (pages: string[]): string => createHash("sha256").update(pages.join()).digest("hex");

/** What an effect's function sends to the ledger. */
export interface EffectRequest {
  runId: string;
  agent: string;
  step: number;
  key: string;
  /** What a payment is for. The ledger takes no notice of it, and pays as often as it is asked. */
  order?: string;
  idempotencyKey: string;
  /** Names one call of `step`, as WORKER/NUMBER. Payments aside, it is a TypeScript operation's label in the event log. */
  stepCall: string;
  /** Only a Python effect has this. Its label is part of its key, so cannot name the call of `step`. */
  label?: string;
  plan: string;
  /** Just before `ctx.effect`, and so before the gate. */
  askedAt: number;
  /** The first thing that the effect's function did. */
  beganAt: number;
  /** Those two moments on the wall clock, which the event log uses. */
  askedOn: number;
  beganOn: number;
}

export const workerOf = (stepCall: string | null): string => stepCall?.split("/")[0] ?? "";

export type Verdict = { happened: true; result: number } | { happened: false };

/** Agents that pass a drill before the faults begin. Each has one run, which takes a lease and then only thinks. */
export const drilledAgents = (count: number): string[] => Array.from({ length: count }, (_, at) => `drilled-${at}`);

export const isDrilled = (agent = ""): boolean => agent.startsWith("drilled-");

export const ATTACHED_AGENT = "attached";
