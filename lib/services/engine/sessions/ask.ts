import { eq } from "drizzle-orm";
import { operations } from "@/db/schema";
import { sessionLimits } from "@/lib/contract/engine/codes";
import { type GateAnswer, sessionOperations } from "@/lib/contract/engine/sessions";
import { operationIdOf } from "@/lib/domain/engine/run/ids";
import { effectsInFlight, findOperation } from "@/lib/domain/engine/run/journal";
import { askGate as decide, type GateRequest, intentOf } from "@/lib/domain/engine/run/session/ask";
import { encodePlainJson } from "@/lib/services/engine/payloads/store";
import { placeHoldsOfTrips } from "@/lib/services/engine/rules/place-holds";
import { loadFirstAttempts, loadOutcomes } from "@/lib/services/engine/transaction/load-for-gate";
import { transact } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import { limits } from "@/sdk/src/protocol";
import { ENDED_WORDS, readGate } from "./gate-state";
import { lockSession } from "./lock";
import { readTripWords } from "./trip-words";
import { waitForChange } from "./wait";

async function askOnce(caller: Caller, sessionId: string, request: GateRequest): Promise<GateAnswer> {
  const { answer, tripIds } = await transact(caller, "shared", async (unit) => {
    const draft = await lockSession(caller, unit, sessionId, {
      operationIds: (run) => [operationIdOf(run, request.key)],
    });
    const known = findOperation(draft, request.key);
    if (known?.kind === "call") throw new ServiceError("conflict", "key: a call of this run has this key.");
    if (!known || known.status === "held" || known.status === "dropped") {
      if (draft.run.status === "completed") throw new ServiceError("wrong_state", ENDED_WORDS);
      if (effectsInFlight(draft).length >= sessionLimits.openEffects) {
        const most = sessionLimits.openEffects;
        throw new ServiceError(
          "rate_limited",
          `This run has ${most} open effects. Report their ends before asking for more.`,
        );
      }
    }
    await loadFirstAttempts(unit.tx, [draft], () => [intentOf(request)]);
    await loadOutcomes(unit.tx, [draft]);
    await unit.watch([{ draft, effectNames: [request.name], reportsUsage: false }]);
    return { answer: decide(draft, request), tripIds: unit.holdingTripIds };
  });
  await placeHoldsOfTrips(caller, tripIds);
  return answer;
}

/** Whether asking again for this held effect could get another answer. */
async function isWorthAsking(caller: Caller, sessionId: string, answer: GateAnswer): Promise<boolean> {
  const [effect] = await caller.db.orm
    .select({ status: operations.status, repeatOf: operations.repeatOf })
    .from(operations)
    .where(eq(operations.id, answer.effectId));
  // An effect that was dropped to make room for newer ones would only drop another, so it waits for the gate as before.
  if (effect?.status !== "held" && effect?.status !== "dropped") return true;
  if (effect.status === "held" && effect.repeatOf !== null) return false;
  const { run, reason } = await readGate(caller, sessionId);
  return reason === null || run.finishedAt !== null;
}

export async function askGate(caller: Caller, given: unknown): Promise<GateAnswer> {
  authorise(caller, "work");
  const { sessionId, details, ...asked } = parse(sessionOperations.askGate.input, given);
  const until = (caller.arrivedAt ?? performance.now()) + asked.waitMs;
  const request = {
    ...asked,
    details: details === undefined ? undefined : encodePlainJson("details", details, limits.detailsBytes),
    requestKey: caller.idempotencyKey ?? null,
  };
  let answer = await askOnce(caller, sessionId, request);
  while (
    answer.decision === "held" &&
    (await waitForChange(caller, sessionId, until, () => isWorthAsking(caller, sessionId, answer)))
  )
    answer = await askOnce(caller, sessionId, request);
  if (answer.heldFor !== "pause") return answer;
  const reason = await readTripWords(caller.db.orm, sessionId, request.name);
  return reason ? { ...answer, reason } : answer;
}
