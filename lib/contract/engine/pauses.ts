import { z } from "zod";
import { count, ms, pageOf, time, uuid } from "@/lib/contract/shared/answers";
import { id, pageLimit, timeCursor } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";
import { agentSettings, budget } from "./settings";

export const phase = z.enum(["signal", "drain", "checkpoint"]);

export const drainWait = z.enum(["effects", "calls", "untracked_code", "clean_up", "checkpoint", "descendants"]);

export const pauseOutcome = z
  .enum(["clean", "worker_lost", "aborted", "blocked", "finished", "killed"])
  .describe("`finished`: the run completed or failed before it had stopped.");

export const resumeOutcome = z
  .enum(["succeeded", "failed", "interrupted"])
  .describe("`interrupted`: a new hold, a kill or a deploy came before the run had shown any progress.");

const phaseMs = ms.nullable().describe("Null until this phase has ended.");

export const pause = z
  .object({
    id: uuid,
    runId: uuid,
    cause: z.enum(["hold", "handover"]),
    holdId: uuid.nullable().describe("The hold that began the pause. Other holds may have joined it since."),
    budget,
    idle: z
      .boolean()
      .describe("There was nothing to signal or drain: no worker had the run, or an attached run had no open effect."),
    attached: z
      .boolean()
      .describe(
        "It is an attached run's pause, which has only a drain: no signal, no checkpoint and no proof of a resume.",
      ),
    calledOff: z
      .boolean()
      .describe(
        "An attached run was released while an effect was still open, so it never stopped. Its outcome is `aborted`.",
      ),
    phase: phase
      .nullable()
      .describe("Null once the run has stopped. In `signal`, the worker has not yet acknowledged the pause."),
    waitingOn: drainWait.nullable(),
    requestedAt: time,
    signalledAt: time.nullable(),
    drainedAt: time.nullable(),
    stoppedAt: time.nullable(),
    signalMs: phaseMs,
    drainMs: phaseMs,
    checkpointMs: phaseMs.describe(
      "Null until this phase has ended, and for an attached run, which has no checkpoint.",
    ),
    totalMs: ms.nullable().describe("Null until the run has stopped."),
    overdue: z.boolean().describe("The pause took, or has so far taken, longer than its budget."),
    outcome: pauseOutcome.nullable(),
    clean: z
      .boolean()
      .nullable()
      .describe("Null until the run has stopped. False while the stop is in doubt, whatever its outcome."),
    abortedCalls: count,
    abortedCallMs: ms,
    workLostMs: ms.describe("Working time that had not been saved when the worker handed the run back."),
    releasedAt: time.nullable(),
    resumeStartedAt: time.nullable().describe("When a worker took the run again."),
    resumeEndedAt: time.nullable().describe("When that resume had its outcome."),
    resumeOutcome: resumeOutcome.nullable(),
    resumeFailure: z.string().nullable(),
    forecast: z
      .object({ expectedMs: ms, upperMs: ms })
      .nullable()
      .describe(
        "How long the pause was expected to take, and the bound that 19 pauses in 20 should meet. Null if there was no data.",
      ),
  })
  .meta({ id: "Pause" });

const pauseDetail = pause.extend({
  overrun: agentSettings.shape.overrun,
  drainedEffects: count.describe("Effects that ended during the pause."),
  settledDoubts: z
    .array(z.string())
    .describe(
      "The first few effects that put the stop in doubt and have been settled since, each with how and by whom.",
    ),
});
export type PauseDetail = z.infer<typeof pauseDetail>;

export const pauseOperations = {
  listPauses: {
    route: "GET /runs/{runId}/pauses",
    summary: "List pauses, newest first",
    input: z.object({ runId: id, limit: pageLimit(50, 1000), cursor: timeCursor }),
    answer: pageOf(pauseDetail),
  },
  getPause: {
    route: "GET /runs/{runId}/pauses/{pauseId}",
    summary: "Get a pause",
    input: z.object({ runId: id, pauseId: id }),
    answer: pauseDetail,
  },
} satisfies Operations;
