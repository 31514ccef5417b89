import { and, eq } from "drizzle-orm";
import { messages } from "@/db/schema";
import { messageOperations } from "@/lib/contract/engine/messages";
import { refOf } from "@/lib/domain/shared/actors";
import { findRun } from "@/lib/services/engine/queries/runs";
import { lockRun } from "@/lib/services/engine/transaction/lock-one-run";
import { transactCommand } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import type { Message } from "@/sdk/src/protocol";
import { showMessages } from "./read";

/**
 * Takes a waiting message out of a run's inbox. This is for a message that is damaged, or that should never have been
 * sent.
 */
export async function skipMessage(caller: Caller, given: unknown): Promise<Message> {
  authorise(caller, "operate");
  const input = parse(messageOperations.skipMessage.input, given);
  const { runId, messageId } = input;
  const missing = () => new ServiceError("not_found", `messageId: the run has no message ${messageId}.`);
  const skipped = await transactCommand(caller, "shared", { name: "skipMessage", input }, async (unit) => {
    const draft = await lockRun(unit, runId);
    const [message] = await unit.tx
      .select()
      .from(messages)
      .where(and(eq(messages.runId, runId), eq(messages.id, messageId)));
    if (!message) throw missing();
    if (message.receivedAt !== null || message.skippedAt !== null) {
      const fate = message.skippedAt === null ? "received" : "skipped";
      throw new ServiceError("wrong_state", `Only a waiting message can be skipped, and this one has been ${fate}.`);
    }
    draft.changes.messages.add(Object.assign(message, { skippedAt: draft.now }));
    draft.record("message.skipped", { messageId, reason: input.reason }, { actor: refOf(caller.actor) });
    return message;
  });
  const [shown] = await showMessages(caller, await findRun(caller.db.orm, runId), [skipped]);
  if (!shown) throw missing();
  return shown;
}
