import { type SessionView, sessionOperations } from "@/lib/contract/engine/sessions";
import { readSummary } from "@/lib/services/engine/queries/run-summaries";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import { readGate } from "./gate-state";
import { readUnreported } from "./unreported";
import { waitForChange } from "./wait";

/** A wait ends when the gate opens, when the run ends, or when an operator rejects one of its effects. */
export async function getSession(caller: Caller, given: unknown): Promise<SessionView> {
  authorise(caller, "work");
  const { sessionId, waitMs } = parse(sessionOperations.getSession.input, given);
  const until = (caller.arrivedAt ?? performance.now()) + waitMs;
  let gate = await readGate(caller, sessionId);
  const rejections = () => gate.run.session?.untoldRejections ?? [];
  const knownIds = new Set(rejections().map(({ effectId }) => effectId));
  const hasNews = (): boolean =>
    gate.reason === null ||
    gate.run.finishedAt !== null ||
    rejections().some(({ effectId }) => !knownIds.has(effectId));
  if (!hasNews()) {
    await waitForChange(caller, sessionId, until, async () => {
      gate = await readGate(caller, sessionId);
      return hasNews();
    });
  }

  const { orm } = caller.db;
  return {
    id: sessionId,
    status: (await readSummary(orm, sessionId)).status,
    open: gate.reason === null,
    reason: gate.reason,
    unreported: await readUnreported(orm, sessionId),
    rejections: rejections().map(({ effectId, key, name, reason }) => ({ effectId, key, name, reason })),
  };
}
