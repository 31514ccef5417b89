import { and, asc, eq, gt } from "drizzle-orm";
import { z } from "zod";
import { messages } from "@/db/schema";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { id } from "@/lib/services/fields";
import { pageLimit, pageOf } from "@/lib/services/paging";
import { parse } from "@/lib/services/parse";
import { findRun } from "@/lib/services/runs/find";
import type { Message, Page } from "@/sdk/src/protocol";
import { showMessages } from "./show";

export const listMessagesInput = z.object({
  runId: id,
  limit: pageLimit(100, 200),
  cursor: z.coerce
    .number()
    .int()
    .min(0)
    .max(2 ** 31 - 1)
    .default(0),
});

export async function listMessages(caller: Caller, input: unknown): Promise<Page<Message>> {
  authorise(caller, "read");
  const { runId, limit, cursor } = parse(listMessagesInput, input);
  const run = await findRun(caller.db.orm, runId);
  const found = await caller.db.orm
    .select()
    .from(messages)
    .where(and(eq(messages.runId, runId), gt(messages.number, cursor)))
    .orderBy(asc(messages.number))
    .limit(limit + 1);
  const { items, nextCursor } = pageOf(found, limit, ({ number }) => String(number));
  return { items: await showMessages(caller, run, items), nextCursor };
}
