import { and, desc, eq } from "drizzle-orm";
import { z } from "zod";
import { databaseNow, readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { pauses } from "@/db/schema";
import type { PauseRecord } from "@/lib/domain/records";
import type { PauseDetail } from "@/lib/domain/run-views";
import { type PauseDoubts, toPause } from "@/lib/domain/views/pause";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { readFactsOf } from "@/lib/services/doubt/evidence";
import { id } from "@/lib/services/fields";
import { beyond, pageLimit, pageOf, timeCursor, timeCursorOf } from "@/lib/services/paging";
import { parse } from "@/lib/services/parse";
import { readSummary } from "@/lib/services/runs/summaries";
import type { Page } from "@/sdk/src/protocol";

export const listPausesInput = z.object({ runId: id, limit: pageLimit(50, 1000), cursor: timeCursor });

export function toPauseDetail(pause: PauseRecord, now: number, doubts: PauseDoubts): PauseDetail {
  return { ...toPause(pause, now, doubts), overrun: pause.overrun, drainedEffects: pause.drainedEffects };
}

export async function readPauseDoubts(executor: Executor, runId: string): Promise<PauseDoubts> {
  const { doubts } = await readSummary(executor, runId);
  return { isStopInDoubt: doubts.length > 0, facts: await readFactsOf(executor, [runId]) };
}

export async function listPauses(caller: Caller, input: unknown): Promise<Page<PauseDetail>> {
  authorise(caller, "read");
  const { runId, limit, cursor } = parse(listPausesInput, input);
  const { orm } = caller.db;
  const doubts = await readPauseDoubts(orm, runId);
  const found = await orm
    .select()
    .from(pauses)
    .where(and(eq(pauses.runId, runId), beyond(cursor, { createdAt: pauses.requestedAt, id: pauses.id }, "<")))
    .orderBy(desc(pauses.requestedAt), desc(pauses.id))
    .limit(limit + 1);
  const now = await readJson(orm, databaseNow);
  const details = found.map((pause) => toPauseDetail(pause, now, doubts));
  return pageOf(details, limit, (last) => timeCursorOf({ createdAt: last.requestedAt, id: last.id }));
}
