import { and, desc, eq, lt } from "drizzle-orm";
import { z } from "zod";
import { checkpoints } from "@/db/schema";
import type { CheckpointRecord } from "@/lib/domain/records";
import type { CheckpointView } from "@/lib/domain/run-views";
import { iso } from "@/lib/domain/views/time";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { id } from "@/lib/services/fields";
import { pageLimit, pageOf } from "@/lib/services/paging";
import { parse } from "@/lib/services/parse";
import { findRun } from "@/lib/services/runs/find";
import type { Page } from "@/sdk/src/protocol";

export const checkpointNumber = z.coerce
  .number()
  .int()
  .min(1)
  .max(2 ** 31 - 1);

export const listCheckpointsInput = z.object({
  runId: id,
  limit: pageLimit(50, 1000),
  cursor: checkpointNumber.optional(),
});

export function toCheckpoint({
  number,
  step,
  cause,
  version,
  sizeBytes,
  gapMs,
  createdAt,
}: CheckpointRecord): CheckpointView {
  return { number, step, cause, version, sizeBytes, gapMs, createdAt: iso(createdAt) };
}

export async function listCheckpoints(caller: Caller, input: unknown): Promise<Page<CheckpointView>> {
  authorise(caller, "read");
  const { runId, limit, cursor } = parse(listCheckpointsInput, input);
  await findRun(caller.db.orm, runId);
  const found = await caller.db.orm
    .select()
    .from(checkpoints)
    .where(and(eq(checkpoints.runId, runId), cursor ? lt(checkpoints.number, cursor) : undefined))
    .orderBy(desc(checkpoints.number))
    .limit(limit + 1);
  return pageOf(found.map(toCheckpoint), limit, ({ number }) => String(number));
}
