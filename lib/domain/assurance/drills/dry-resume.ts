/**
 * A dry resume is the drill whose `kind` is `restore`. It pauses nothing and runs no step. It asks connected workers to
 * load the stored checkpoints of unfinished runs, to find out before a real resume whether their code can.
 */
import type { RunRecord, WorkerRecord } from "@/lib/domain/engine/model/records";
import { canLoad, codeOf, whyUnloadable } from "@/lib/domain/engine/model/versions";
import { plural } from "@/lib/domain/shared/format";
import { type Ending, faultCheck, judge } from "./check";
import { codeOn, distinctCode, nameOfCode, newestVersion } from "./code";
import type { DryResumeCheckRecord } from "./records";

export type LoadRequest = Omit<DryResumeCheckRecord, "id" | "drillId" | "answeredAt">;
type StoredRun = Pick<RunRecord, "id" | "agent" | "version" | "journalEffects" | "workerId">;

/** For each run, plans a request to one worker of each version and build that might be given the run's state. */
export function planLoadRequests(agent: string, runs: StoredRun[], workers: WorkerRecord[]): LoadRequest[] {
  const offered = workers.flatMap(({ agents }) => agents);
  const onePerCode = [...new Map(workers.map((worker) => [codeOf(worker, agent), worker])).values()];
  return runs.flatMap((run): LoadRequest[] => {
    const atCheckpoint = { ...run, journalEffects: 0 };
    // A run that has a worker will finish its step there, so only its checkpoint must load, and not its journal.
    const asStored = run.workerId === null ? run : atCheckpoint;
    if (!offered.some((each) => canLoad(each, asStored))) {
      const message = whyUnloadable(offered, asStored);
      return [{ runId: run.id, workerId: null, connectionId: null, code: null, result: "unsupported", message }];
    }
    return onePerCode
      .filter(({ agents }) => agents.some((each) => canLoad(each, atCheckpoint)))
      .map((worker) => ({
        runId: run.id,
        workerId: worker.id,
        connectionId: worker.connectionId,
        code: codeOn([worker], agent)[0] ?? null,
        result: null,
        message: null,
      }));
  });
}

export function concludeDryResume(requests: LoadRequest[], cutShort?: string): Ending {
  const withResult = (...results: LoadRequest["result"][]) => requests.filter(({ result }) => results.includes(result));
  const runsOf = (some: LoadRequest[]) => new Set(some.map(({ runId }) => runId)).size;
  const faultsOf = (some: LoadRequest[]) =>
    some.map(({ runId, code, message }) => ({ runId, message: `${code ? `On ${nameOfCode(code)}: ` : ""}${message}` }));
  const loaded = withResult("loaded");
  const read = runsOf(withResult("loaded", "refused"));
  const silent = withResult(null).length;
  const code = distinctCode(loaded.flatMap((request) => request.code ?? []));
  const passed = `${plural(runsOf(loaded), "checkpoint")} loaded on ${code.map(nameOfCode).join(" and ")}.`;
  const whyInconclusive =
    silent > 0
      ? `${plural(silent, "request")} to load a checkpoint got no answer. The worker is stuck in a migration, has gone, or does not support dry resumes.`
      : "The runs ended before their checkpoints could be read.";
  const checks = [
    faultCheck(
      "checkpoint_intact",
      faultsOf(withResult("damaged")),
      read > 0
        ? ["passed", `The bytes of ${plural(read, "checkpoint")} match their hashes.`]
        : ["inconclusive", whyInconclusive],
    ),
    faultCheck(
      "checkpoint_loads",
      faultsOf(withResult("refused", "unsupported")),
      loaded.length > 0 && silent === 0 ? ["passed", passed] : ["inconclusive", whyInconclusive],
    ),
  ];
  return { ...judge(checks, passed, cutShort), checks, version: newestVersion(code), code };
}
