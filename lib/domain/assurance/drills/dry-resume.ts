import type { RunRecord, WorkerRecord } from "@/lib/domain/engine/model/records";
import { canLoad, codeOf, whyUnloadable } from "@/lib/domain/engine/model/versions";
import { plural } from "@/lib/domain/shared/format";
import { type Ending, faultCheck, judge } from "./check";
import { codeOn, distinctCode, nameOfCode, newestVersion } from "./code";
import type { RestoreCheckRecord } from "./types";

export type Question = Omit<RestoreCheckRecord, "id" | "drillId" | "answeredAt">;
type StoredRun = Pick<RunRecord, "id" | "agent" | "version" | "journalEffects" | "workerId">;

/** Puts each run to one worker of each version and build that might be given its state. */
export function planQuestions(agent: string, runs: StoredRun[], workers: WorkerRecord[]): Question[] {
  const offered = workers.flatMap(({ agents }) => agents);
  const onePerCode = [...new Map(workers.map((worker) => [codeOf(worker, agent), worker])).values()];
  return runs.flatMap((run): Question[] => {
    const atCheckpoint = { ...run, journalEffects: 0 };
    // A worker that has the run will finish its step, and with it the journal.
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

export function concludeDryResume(questions: Question[], cutShort?: string): Ending {
  const that = (...results: Question["result"][]) => questions.filter(({ result }) => results.includes(result));
  const runsOf = (some: Question[]) => new Set(some.map(({ runId }) => runId)).size;
  const faultsOf = (some: Question[]) =>
    some.map(({ runId, code, message }) => ({ runId, message: `${code ? `On ${nameOfCode(code)}: ` : ""}${message}` }));
  const loaded = that("loaded");
  const read = runsOf(that("loaded", "refused"));
  const silent = that(null).length;
  const code = distinctCode(loaded.flatMap((question) => question.code ?? []));
  const passed = `${plural(runsOf(loaded), "checkpoint")} loaded on ${code.map(nameOfCode).join(" and ")}.`;
  const doubt =
    silent > 0
      ? `${plural(silent, "question")} got no answer. The worker is stuck in a migration, has gone, or does not support restore drills.`
      : "The runs ended before their checkpoints could be read.";
  const checks = [
    faultCheck(
      "checkpoint_intact",
      faultsOf(that("damaged")),
      read > 0 ? ["passed", `The bytes of ${plural(read, "checkpoint")} match their hashes.`] : ["inconclusive", doubt],
    ),
    faultCheck(
      "checkpoint_loads",
      faultsOf(that("refused", "unsupported")),
      loaded.length > 0 && silent === 0 ? ["passed", passed] : ["inconclusive", doubt],
    ),
  ];
  return { ...judge(checks, passed, cutShort), checks, version: newestVersion(code), code };
}
