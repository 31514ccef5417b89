import { z } from "zod";
import { actor, count, ms, openCode, pageOf, time, uuid, value } from "@/lib/contract/shared/answers";
import {
  agentName,
  commaList,
  id,
  ids,
  labels,
  MAX_INT,
  mendedReason,
  numberInUrl,
  optionalReason,
  pageLimit,
  reason,
  resumeReason,
  text,
  timeCursor,
} from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";
import { doubtKinds, limits, type RunStatus, runStatuses } from "@/sdk/src/protocol";
import { errorSummary, progress, reportedWarningCodes } from "./batch";
import { runSorts } from "./codes";
import { effect } from "./effects";
import { pause } from "./pauses";
import { isUsagePartial, loop, usage } from "./usage";

export const runStatus = z.enum(runStatuses);

export type StatusCounts = Partial<Record<RunStatus, number>>;

/** An enum of keys would make generated clients fail on a new status, so only our own type lists them. */
export const statusCounts = z
  .record(z.string(), count)
  .describe(`By status: ${runStatuses.join(", ")}.`) as z.ZodType<StatusCounts>;

export const runLabels = z.record(z.string(), z.string());

export const blockerCodes = [
  "effect_unknown",
  "version_unsupported",
  "journal_mismatch",
  "checkpoint_invalid",
  "lease_lost",
  "resume_failed",
  "write_refused",
  "restored",
] as const;

export const blockerCode = openCode(blockerCodes, "Why the run cannot go on.");

export const blocker = z.object({ code: blockerCode, message: z.string() });

export const runWarning = z
  .object({
    code: openCode([...reportedWarningCodes, "long_journal"], "What is wrong."),
    message: z.string(),
  })
  .describe("A fault in the agent's code that has not stopped the run.");
export type RunWarning = z.infer<typeof runWarning>;

export const resumeFailureCause = openCode([...blockerCodes, "step_failed", "no_worker"], "Why the resume failed.");

export const doubtKind = openCode(doubtKinds, "What puts the stop in doubt.");

export const doubt = z
  .object({
    kind: doubtKind,
    runId: uuid.describe("The run that the doubt comes from: the run in question, or one of its descendants."),
    agent: z.string().describe("That run's agent."),
    message: z.string(),
  })
  .describe("A reason to think that a stopped run may still have acted, or may still be acting.");

export const inFlight = z.object({
  key: z.string(),
  kind: z.enum(["call", "effect"]),
  label: z.string().nullable(),
  startedAt: time,
});

export const sessionEndCause = openCode(["request", "silence", "limit"], "Why an attached run ended.");

export const runSummary = z
  .object({
    id: uuid,
    agent: z.string(),
    kind: openCode(
      ["worker", "attached"],
      "`attached`: only its tools pass through Pausepoint. It has no checkpoint, and `paused` means that its tools are stopped.",
    ),
    session: z
      .object({
        key: z.string(),
        via: z.string(),
        lastSeenAt: time,
        waitingRepeats: count.describe("Held effects that wait for a person to settle an equal one that is unknown."),
        endedBy: sessionEndCause.nullable(),
      })
      .nullable()
      .describe("For an attached run: its key, its way in, and its latest request."),
    status: runStatus,
    blockers: z.array(blocker),
    warnings: z.array(runWarning).describe("The latest of each code."),
    doubts: z
      .array(doubt)
      .describe("What is in doubt about its stop: the most serious first, twenty at most. Empty while it is at work."),
    labels: runLabels,
    parentId: uuid.nullable(),
    isDrill: z.boolean(),
    traceId: z.string().optional().describe("The id of the W3C trace that it is in, if it is in one."),
    step: count.describe("How many steps it has finished, which is also the number of the step under way."),
    journalLength: count.describe("How many operations of the step under way are recorded."),
    version: count.nullable().describe("The version of its stored state. Null before the first checkpoint."),
    epoch: count,
    workerId: uuid.nullable(),
    progress: progress.nullable(),
    inFlight: z.array(inFlight).describe("Effects first, then the oldest. Ten at most."),
    waitingFor: z.enum(["sleep", "message", "child", "retry"]).nullable(),
    heldEffects: count,
    workAtRiskMs: ms
      .nullable()
      .describe("Working time since anything was saved. Null when no worker is working on it."),
    coarse: z.boolean().describe("Its work at risk is past the agent's `gapWarnMs`."),
    overdue: z
      .object({ cause: z.string() })
      .nullable()
      .describe("Set when it has stayed in a temporary state, such as `pausing`, past that state's deadline."),
    saveError: z.string().nullable().describe("Why its latest write could not be stored. The worker keeps trying."),
    holdIds: z.array(uuid),
    heldByDrill: z.boolean().describe("Only a drill holds it, so it will go on by itself."),
    hasOwnHold: z
      .boolean()
      .describe("A hold that names only this run keeps it stopped until somebody releases that hold."),
    advancing: z.boolean().describe("It is under a hold, but has been allowed to run as far as its next effect."),
    pause: pause.nullable().describe("Its latest pause."),
    usage: usage.describe("What it has used, with its descendants."),
    isUsagePartial,
    recentUsage: usage
      .optional()
      .describe("Only in a list sorted by `rate`: what it used in the last five minutes, if any."),
    repeating: loop
      .nullable()
      .describe("Set while it has done the same thing five times in a row or more, unless a rule exempts that."),
    failures: count.describe("How often the step under way has thrown."),
    error: errorSummary.nullable(),
    leaks: count,
    startedBy: actor,
    createdAt: time,
    lastCheckpointAt: time.nullable(),
    finishedAt: time.nullable(),
    erasedAt: time.nullable().describe("When an admin erased its payloads."),
  })
  .meta({ id: "RunSummary" });

export const run = z
  .object({
    ...runSummary.shape,
    input: value,
    result: value.describe("Null until it has completed. In the JSON form of the stored encoding."),
  })
  .meta({ id: "Run" });

export const oneRun = z.strictObject({ runId: id });

const labelPair = text(301).regex(/^[^=]+=/, "must look like name=value");

const labelPairs = z.preprocess((given: string | readonly string[]) => [given].flat(), z.array(labelPair).max(32));

export const runFilters = z.object({
  status: commaList(runStatus).optional(),
  agent: agentName.optional(),
  kind: z.enum(["worker", "attached"]).optional(),
  label: labelPairs.optional().describe("Runs that have every one of these."),
  anyLabel: labelPairs.optional().describe("Like `label`, but where a name is given several values, any one will do."),
  q: text(200).trim().optional(),
  ids: commaList(id).optional(),
  parentId: id.optional(),
  holdId: id.optional(),
  tool: text(limits.textLength)
    .min(1)
    .optional()
    .describe("Runs that have themselves used this effect, call or model."),
  repeating: z.enum(["true"]).optional().describe("Runs that have `repeating` set."),
});
export type RunFilters = z.output<typeof runFilters>;

const weightCursor = /^w\d(\.\d{1,20})?e[+-]\d{1,2}_[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** A run's time, or in a sorted list perhaps its weight, and then its id. */
const runCursor = z
  .string()
  .refine(
    (given) => weightCursor.test(given) || timeCursor.safeParse(given).success,
    "must be the nextCursor of an earlier page",
  )
  .optional();

const killReason = mendedReason.min(1, "must say why");

/** 0 stands for the run's input. */
const checkpointToRewindTo = z.number().int().min(0).max(MAX_INT);

export const runOperations = {
  startRun: {
    route: "POST /runs",
    summary: "Start a run",
    input: z.strictObject({
      agent: agentName,
      input: z.unknown().optional(),
      labels: labels.default({}),
      ifHeld: z
        .enum(["queue", "refuse"])
        .default("queue")
        .describe("If a hold would cover the run: start it paused, or start nothing and answer 409 `held`."),
    }),
    answer: run,
    status: 201,
  },
  listRuns: {
    route: "GET /runs",
    summary: "List runs, newest first, or by spend or rate",
    input: runFilters.extend({
      inDoubt: z.enum(["true"]).optional(),
      topLevel: z.enum(["true"]).optional().describe("Leaves out child runs."),
      sort: z
        .enum(runSorts)
        .default("newest")
        .describe("`spend`: the highest cost first, or the most tokens. `rate`: the same, over the last five minutes."),
      limit: pageLimit(50, 1000),
      cursor: runCursor,
    }),
    answer: pageOf(runSummary),
  },
  getRun: { route: "GET /runs/{runId}", summary: "Get a run", input: oneRun, answer: run },
  killRun: {
    route: "POST /runs/{runId}/kill",
    summary: "Kill a run and its descendants",
    input: z.strictObject({ runId: id, reason: killReason }),
    answer: run,
  },
  killRuns: {
    route: "POST /runs/kill",
    summary: "Kill several runs",
    input: z.strictObject({ runIds: ids, reason: killReason }),
    answer: z.object({ killed: count }),
  },
  resumeRuns: {
    route: "POST /runs/resume",
    summary: "Let runs out of holds",
    input: z.strictObject({ runIds: ids, holdIds: ids, reason: resumeReason }),
    answer: z.object({ released: count }),
  },
  abortEffects: {
    route: "POST /runs/abort-effects",
    summary: "Abort the effects that pausing runs wait on",
    input: z.strictObject({ runIds: ids }),
    answer: z.object({ aborted: count }),
  },
  retryRun: {
    route: "POST /runs/{runId}/retry",
    summary: "Retry a failed or blocked run",
    input: z.strictObject({ runId: id, reason: optionalReason }),
    answer: run,
  },
  advanceRun: {
    route: "POST /runs/{runId}/advance",
    summary: "Let a paused run go as far as its next effect",
    input: oneRun,
    answer: run,
  },
  previewRewind: {
    route: "GET /runs/{runId}/rewind",
    summary: "List the effects that going back would repeat",
    input: z.object({ runId: id, checkpoint: numberInUrl.pipe(checkpointToRewindTo) }),
    answer: z.object({ effects: z.array(effect), total: count }),
  },
  rewindRun: {
    route: "POST /runs/{runId}/rewind",
    summary: "Go back to a checkpoint",
    input: z.strictObject({
      runId: id,
      checkpoint: checkpointToRewindTo,
      acceptRepeats: z.boolean().default(false),
      reason: optionalReason,
    }),
    answer: run,
  },
  eraseRun: {
    route: "POST /runs/{runId}/erase",
    summary: "Erase a finished run's payloads",
    input: z.strictObject({ runId: id, reason, withDescendants: z.boolean().default(false) }),
    answer: run,
  },
  acceptRestore: {
    route: "POST /runs/accept-restore",
    summary: "Let restored runs go on, although their effects since the backup may repeat",
    input: z.strictObject({ runIds: ids.optional(), all: z.literal(true).optional(), reason: optionalReason }),
    answer: z.object({ accepted: count }),
  },
} satisfies Operations;
