import { decode, describeWarning } from "../protocol/index.ts";
import type { MemoryRun } from "./memory-run.ts";
import type { Point } from "./points.ts";
import { type Plan, type Scenario, Simulation } from "./simulation.ts";

export interface SeenEffect {
  agent: string;
  step: number;
  key: string;
  label: string | undefined;
  details: unknown;
}

/** What one trial showed. */
export interface Trial {
  points: Point[];
  disturbedAt: Point | undefined;
  /** Why it gave no result. */
  problem: { code: "journal_mismatch" | "did_not_complete"; message: string } | undefined;
  result: unknown;
  /** The effects that happened. */
  effects: SeenEffect[];
  /** The effects that were done more than once, although they are not idempotent. */
  repeated: SeenEffect[];
  /** The keys that each step used, by run and step. */
  keys: Map<string, string[]>;
  untrackedWrites: string[];
  warnings: string[];
  /** What the run's reader is left with. */
  chunks: unknown[];
  probed: unknown;
}

export interface World {
  reset?(): unknown;
  probe?(): unknown;
}

export async function runTrial(scenario: Scenario, world: World, plan?: Plan): Promise<Trial> {
  await world.reset?.();
  const simulation = new Simulation(scenario, plan);
  const root = await simulation.run();
  const effects = effectsOf(root);
  const steps = root.family().flatMap((run) => run.steps.map((step) => ({ run, step })));
  return {
    points: simulation.points,
    disturbedAt: simulation.disturbedAt,
    problem: problemOf(root, simulation.problem),
    result: root.ending?.status === "completed" ? decode(root.ending.result) : undefined,
    effects: effects.map(({ seen }) => seen),
    repeated: effects.filter(({ repeated }) => repeated).map(({ seen }) => seen),
    keys: new Map(steps.map(({ run, step }) => [`${run.id} ${step.number}`, [...step.keys]])),
    untrackedWrites: simulation.notes.flatMap((note) =>
      note.type === "untracked_write" ? `${note.method} ${note.host}` : [],
    ),
    warnings: simulation.notes.flatMap((note) => (note.type === "warning" ? describeWarning(note) : [])),
    chunks: root.chunks.standing.map((value) => decode(value)),
    // A copy, because a probe may well give the very array that the next reset empties.
    probed: structuredClone(await world.probe?.()),
  };
}

function effectsOf(root: MemoryRun): { seen: SeenEffect; repeated: boolean }[] {
  return root.family().flatMap(({ agent, steps }) =>
    steps.flatMap(({ number: step, effects }) =>
      [...effects.values()]
        .filter(({ intent, successes }) => intent.kind === "effect" && successes > 0)
        .map(({ intent: { key, label, details, idempotent }, successes }) => ({
          seen: { agent, step, key, label, details: details && decode(details) },
          repeated: !idempotent && successes > 1,
        })),
    ),
  );
}

function problemOf(root: MemoryRun, problem: string | undefined): Trial["problem"] {
  for (const { ending, step } of root.family()) {
    if (ending?.status !== "blocked") continue;
    const code = ending.code === "journal_mismatch" ? "journal_mismatch" : "did_not_complete";
    return { code, message: `it was blocked with ${ending.code}. ${ending.message}${step.mismatch ?? ""}` };
  }
  const failure =
    root.ending?.status === "failed" && `it failed: ${root.ending.error.stack ?? root.ending.error.message}`;
  const message = problem ?? failure;
  return message ? { code: "did_not_complete", message } : undefined;
}
