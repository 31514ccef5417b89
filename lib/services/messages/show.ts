import { payloadNames } from "@/lib/domain/payload-names";
import type { MessageRecord } from "@/lib/domain/records";
import { iso } from "@/lib/domain/views/time";
import type { Caller } from "@/lib/services/context";
import { type PayloadOwner, showPayloads } from "@/lib/services/payloads/show";
import type { Message } from "@/sdk/src/protocol";

export async function showMessages(caller: Caller, run: PayloadOwner, stored: MessageRecord[]): Promise<Message[]> {
  const names = stored.map(({ id }) => payloadNames.message(id));
  const bodies = await showPayloads(caller, run, names);
  return stored.map(({ id, runId, sentBy, sentAt, receivedAt, skippedAt }) => ({
    id,
    runId,
    body: bodies.get(payloadNames.message(id)),
    sentBy,
    sentAt: iso(sentAt),
    receivedAt: iso(receivedAt),
    skippedAt: iso(skippedAt),
  }));
}
