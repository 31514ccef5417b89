import { type GateState, sessionOperations } from "@/lib/contract/engine/sessions";
import { operationIdOf } from "@/lib/domain/engine/run/ids";
import { findOperation } from "@/lib/domain/engine/run/journal";
import { endIfFull } from "@/lib/domain/engine/run/session/end";
import { recordCall } from "@/lib/domain/engine/run/session/record-call";
import { encodePlainJson } from "@/lib/services/engine/payloads/store";
import { transact } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import { limits } from "@/sdk/src/protocol";
import { ENDED_WORDS, readGate } from "./gate-state";
import { lockSession } from "./lock";

/** The same key can be sent again, and changes nothing. The answer lets an agent that only calls learn of a pause. */
export async function recordSessionCall(caller: Caller, given: unknown): Promise<GateState> {
  authorise(caller, "work");
  const { sessionId, details, result, ...call } = parse(sessionOperations.recordSessionCall.input, given);
  if (details !== undefined && call.model !== undefined)
    throw new ServiceError("invalid_input", "details: are for a tool's call, so they do not go with a model");
  const report = {
    ...call,
    details: details === undefined ? undefined : encodePlainJson("details", details, limits.detailsBytes),
    result: encodePlainJson("result", result ?? null),
  };
  await transact(caller, "shared", async (unit) => {
    const draft = await lockSession(caller, unit, sessionId, { operationIds: (run) => [operationIdOf(run, call.key)] });
    const known = findOperation(draft, call.key);
    if (known && known.kind !== "call") throw new ServiceError("conflict", "key: an effect of this run has this key.");
    if (known || draft.run.status === "killed") return;
    if (draft.run.finishedAt !== null) throw new ServiceError("wrong_state", ENDED_WORDS);
    await unit.watch([{ draft, effectNames: [], reportsUsage: call.usage !== undefined }]);
    // A full run cannot end while it is held or has an open effect, and no gate stops its calls.
    if (draft.run.journalLength < limits.journalOperations) recordCall(draft, report);
    endIfFull(draft);
  });
  const { reason } = await readGate(caller, sessionId);
  return { open: reason === null, reason };
}
