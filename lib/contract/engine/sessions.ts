/** The gate API. A session is the run of an attached agent, which asks before each effect and reports after it. */
import { z } from "zod";
import { openCode, time, uuid } from "@/lib/contract/shared/answers";
import { agentName, durationMs, id, labels, numberInUrl, text } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";
import { limits } from "@/sdk/src/protocol";
import { usageReport } from "./batch";
import { POLLING_AFTER_MS, sessionLimits } from "./codes";
import { effectStatus } from "./effects";
import { run, runStatus } from "./runs";

const DAY_MS = 86_400_000;

const key = text(limits.keyLength).min(1);

const timeoutMs = durationMs
  .default(sessionLimits.defaultTimeoutMs)
  .describe("How long from now its end may take to come. After that the effect is `unknown`.");

const WAIT = "How long the server may wait for the gate to open before it answers.";

const heldFor = openCode(
  ["pause", "unknown_effect", "restore"],
  "What holds it: a hold, an equal effect whose outcome nobody knows, or a restore from a backup.",
);
export type HeldFor = z.infer<typeof heldFor>;

const gateAnswer = z
  .object({
    effectId: uuid,
    decision: z
      .enum(["admitted", "held", "rejected", "duplicate"])
      .describe("Perform the effect only if it is `admitted`."),
    expiresAt: time.optional().describe("For `admitted`: when the effect becomes `unknown`, unless its end has come."),
    reason: z.string().optional().describe("Why it is not admitted. For a rejection, this is the operator's reason."),
    heldFor: heldFor.optional(),
    status: effectStatus.optional().describe("For `duplicate`: how the earlier attempt stands."),
  })
  .meta({ id: "GateAnswer" });
export type GateAnswer = z.infer<typeof gateAnswer>;

const sessionEffect = z
  .object({
    effectId: uuid,
    key: z.string(),
    name: z.string(),
    status: effectStatus,
    expiresAt: time.nullable().describe("Set while it is in flight."),
  })
  .meta({ id: "SessionEffect" });
export type SessionEffect = z.infer<typeof sessionEffect>;

const gateState = z.object({
  open: z.boolean().describe("Its gate admits effects now."),
  reason: z.string().nullable().describe("Why its gate is shut."),
});
export type GateState = z.infer<typeof gateState>;

const session = z
  .object({
    id: uuid,
    status: runStatus,
    ...gateState.shape,
    unreported: z
      .array(sessionEffect)
      .describe("Its admitted effects whose end has not come: those in flight first, then the newest. 1,000 at most."),
    rejections: z
      .array(z.object({ effectId: uuid, key: z.string(), name: z.string(), reason: z.string() }))
      .describe("Its rejected effects that have not been asked for since."),
  })
  .meta({ id: "Session" });
export type SessionView = z.infer<typeof session>;

const openedSession = run.extend({ unreported: session.shape.unreported }).meta({ id: "OpenedSession" });
export type OpenedSession = z.infer<typeof openedSession>;

export const sessionOperations = {
  openSession: {
    route: "POST /sessions",
    summary: "Attach an agent, or get the run that it already has",
    input: z.strictObject({
      agent: agentName,
      key: key.describe("The same key gives the same run, until that run ends."),
      labels: labels.default({}),
      via: agentName.default("api").describe("The way in, such as `mcp` or `claude-code`. Pages show it."),
      idleMs: durationMs
        .min(1000)
        .default(sessionLimits.defaultIdleMs)
        .describe("The run ends by itself after this long without a request, unless it is held."),
      ifKilled: z
        .enum(["reopen", "stay"])
        .default("reopen")
        .describe(
          "If this key's last run was killed: start a new one, or give the killed one, which rejects everything.",
        ),
    }),
    answer: openedSession,
  },
  checkAttach: {
    route: "GET /agents/{agent}/attach",
    summary: "Check that this token may attach an agent, without opening a run",
    input: z.object({ agent: agentName }),
    answer: z.object({ agent: z.string() }),
  },
  getSession: {
    route: "GET /sessions/{sessionId}",
    summary: "See whether a session's gate is open, or wait until it is",
    input: z.object({
      sessionId: id,
      waitMs: numberInUrl.int().min(0).max(sessionLimits.waitMs).default(0).describe(WAIT),
    }),
    answer: session,
  },
  askGate: {
    route: "POST /sessions/{sessionId}/effects",
    summary: "Ask whether an effect may be performed",
    input: z.strictObject({
      sessionId: id,
      key: key.describe("Names this one effect within its run. A key is admitted once."),
      name: text(limits.textLength).min(1).describe("What sort of effect it is, such as the tool's name."),
      details: z.unknown().optional().describe("What it will do, as plain JSON, for an operator to read."),
      waitMs: z.int().min(0).max(sessionLimits.waitMs).default(0).describe(WAIT),
      timeoutMs,
      ifRepeat: z
        .enum(["hold", "admit"])
        .default("hold")
        .describe(
          "If an effect with the same name and details is unknown: wait until somebody settles it, or go ahead.",
        ),
    }),
    answer: gateAnswer,
  },
  extendSessionEffect: {
    route: "POST /sessions/{sessionId}/effects/{effectId}/extend",
    summary: "Say that an admitted effect is still under way",
    input: z.strictObject({ sessionId: id, effectId: id, timeoutMs }),
    answer: sessionEffect,
  },
  endSessionEffect: {
    route: "POST /sessions/{sessionId}/effects/{effectId}/end",
    summary: "Report how an admitted effect ended",
    input: z.strictObject({
      sessionId: id,
      effectId: id,
      outcome: z
        .enum(["succeeded", "failed", "unknown"])
        .describe("`unknown`: it may have happened or may yet happen, as after a time-out."),
      result: z.unknown().optional().describe("Its result or its error, as plain JSON."),
      notPerformed: z.boolean().default(false).describe("With `failed`: it was never begun."),
      ...usageReport,
    }),
    answer: sessionEffect,
  },
  recordSessionCall: {
    route: "POST /sessions/{sessionId}/calls",
    summary: "Report a model's request or a read that has ended",
    input: z.strictObject({
      sessionId: id,
      key: key.describe("Names this one call within its run. A key is counted once."),
      name: text(limits.textLength).min(1).describe("What sort of call it is, such as the tool's name."),
      outcome: z.enum(["succeeded", "failed"]).default("succeeded"),
      details: z
        .unknown()
        .optional()
        .describe("What a tool was asked. Only calls with details can be found to repeat."),
      result: z.unknown().optional().describe("Its result or its error, as plain JSON. A repeat has the same one."),
      durationMs: z.int().min(0).max(DAY_MS).default(0),
      pollingAfterMs: z
        .int()
        .min(0)
        .max(DAY_MS)
        .default(POLLING_AFTER_MS)
        .describe("If the run had been silent this long when the call began, the call is polling and no repeat."),
      ...usageReport,
    }),
    answer: gateState,
  },
  endSession: {
    route: "POST /sessions/{sessionId}/end",
    summary: "End an attached run",
    input: z.strictObject({ sessionId: id }),
    answer: run,
  },
} satisfies Operations;
