import { z } from "zod";
import { actor, pageOf, time, uuid, value } from "@/lib/contract/shared/answers";
import { id, MAX_INT, numberInUrl, pageLimit, reason } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";

export const message = z
  .object({
    id: uuid,
    runId: uuid,
    body: value,
    sentBy: actor,
    sentAt: time,
    receivedAt: time.nullable(),
    skippedAt: time.nullable().describe("When an operator took it out of the inbox, unread."),
  })
  .meta({ id: "Message" });

export const messageOperations = {
  sendMessage: {
    route: "POST /runs/{runId}/messages",
    summary: "Send a message",
    input: z.strictObject({
      runId: id,
      body: z.unknown().refine((body): boolean => body !== undefined, "is required"),
    }),
    answer: message,
    status: 201,
  },
  listMessages: {
    route: "GET /runs/{runId}/messages",
    summary: "List messages, oldest first",
    input: z.object({
      runId: id,
      limit: pageLimit(100, 200),
      cursor: numberInUrl.int().min(0).max(MAX_INT).default(0),
    }),
    answer: pageOf(message),
  },
  skipMessage: {
    route: "POST /runs/{runId}/messages/{messageId}/skip",
    summary: "Take a waiting message out of the inbox, unread",
    input: z.strictObject({ runId: id, messageId: id, reason }),
    answer: message,
  },
} satisfies Operations;
