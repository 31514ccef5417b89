import type { CheckCode, DrillCheck } from "@/lib/contract/assurance/drills";
import { attachedAdvice } from "./attached-advice";
import type { DrillRecord } from "./records";

const RUNS_NAMED = 20;

const titles: Record<CheckCode, string> = {
  signal: "Signal within its share",
  drain: "Drain within its share",
  checkpoint: "Checkpoint within its share",
  no_leaks: "Nothing leaked",
  checkpoint_intact: "Checkpoint intact",
  checkpoint_loads: "Checkpoint loads",
  leases: "Leases good",
  replay: "Replay matches the journal",
  no_repeats: "No effect or message repeated",
  progress: "Progress after resume",
  finish: "Run finishes",
  gate: "Gate holds attached runs' tools",
};

const advice: Record<CheckCode, string> = {
  signal:
    "The worker heard of the pause late. Look for code that blocks its event loop, a proxy that buffers its stream, or an overloaded server.",
  drain:
    "Split the slow effect into shorter ones, make work that is safe to repeat a call, and await nothing but operations.",
  checkpoint: "Make the state smaller by keeping large values elsewhere, and look at the database's write latency.",
  no_leaks:
    "Make every write an effect, let it be aborted, and keep it shorter than the drain's share so that it is not aborted.",
  checkpoint_intact:
    "Look at the database's storage. Restore the bytes from a backup, or send the run back a checkpoint.",
  checkpoint_loads:
    "Add or fix the migration, or the schema, so that it accepts the stored state. Until then keep a worker of the old version connected.",
  leases: 'Keep a worker connected to renew it, lengthen its ttlMs, or declare it with onPause: "release".',
  replay:
    "Give each operation the same key every time the step runs, and take time and randomness inside a call. testResume, or check_resume in Python, finds this without a server.",
  no_repeats: "Compare the run's effects with the other system's records, and report this as a bug in Pausepoint.",
  progress:
    "Open the run and fix what stops it. Look for code that throws or hangs before the step's first new operation.",
  finish: "Open the run to see what stopped it. The agent's drill input must describe a run that ends by itself.",
  gate: "Look at the run's timeline, and report this as a bug in Pausepoint.",
};

const adviceIfAttached: Partial<Record<CheckCode, string>> = {
  drain: attachedAdvice.drain,
  no_leaks: attachedAdvice.leak,
};

/** `attached`: the worst case is an attached run's. */
type Measured = Partial<Pick<DrillCheck, "value" | "limit" | "unit" | "runIds"> & { attached: boolean }>;

export function check(
  code: CheckCode,
  status: DrillCheck["status"],
  message: string,
  measured: Measured = {},
): DrillCheck {
  const { value = null, limit = null, unit = "count", runIds = [], attached } = measured;
  const isFailed = status === "failed";
  return {
    code,
    title: titles[code],
    status,
    message,
    value,
    limit,
    unit,
    advice: isFailed ? (attached && adviceIfAttached[code]) || advice[code] : null,
    runIds: isFailed ? [...new Set(runIds)].slice(0, RUNS_NAMED) : [],
  };
}

export interface Fault {
  runId: string;
  message: string;
  attached?: boolean;
}

/** A check that fails if there is any fault. `otherwise` is its status and message if there is none. */
export function faultCheck(code: CheckCode, faults: Fault[], otherwise: [DrillCheck["status"], string]): DrillCheck {
  const [first] = faults;
  if (!first) return check(code, ...otherwise, otherwise[0] === "passed" ? { value: 0, limit: 0 } : {});
  const more = faults.length > 1 ? ` (and ${faults.length - 1} more)` : "";
  const runIds = faults.map(({ runId }) => runId);
  return check(code, "failed", first.message + more, {
    value: faults.length,
    limit: 0,
    runIds,
    attached: first.attached,
  });
}

/** A drill's result, as it is stored when the drill ends. */
export type Ending = Pick<DrillRecord, "checks" | "version" | "code"> & {
  status: "passed" | "failed" | "inconclusive";
  summary: string;
  /** Runs that lost a lease to an outage. */
  excusedRunIds?: string[];
};

/**
 * A failed check fails the drill, even if the drill was cut short. To pass, the drill must have run to its end, no
 * check may be inconclusive, and at least one must have passed.
 */
export function judge(
  checks: DrillCheck[],
  passedSummary: string,
  cutShort?: string,
): Pick<Ending, "status" | "summary"> {
  const first = (wanted: DrillCheck["status"]) => checks.find(({ status }) => status === wanted);
  const failed = first("failed");
  if (failed) return { status: "failed", summary: failed.message };
  const whyInconclusive =
    cutShort ?? first("inconclusive")?.message ?? (first("passed") ? undefined : "There was nothing to test.");
  return whyInconclusive === undefined
    ? { status: "passed", summary: passedSummary }
    : { status: "inconclusive", summary: whyInconclusive };
}

/** The result of a drill that ended before it could test anything. */
export function untested(summary: string): Ending {
  return { status: "inconclusive", summary, checks: [], version: null, code: [] };
}
