import { and, desc, eq } from "drizzle-orm";
import { strayWrites } from "@/db/schema";
import { runPartOperations, type StrayWriteView } from "@/lib/contract/engine/run-parts";
import { iso } from "@/lib/domain/shared/time";
import { findRun } from "@/lib/services/engine/queries/runs";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { beyond, pageOf, timeCursorOf } from "@/lib/services/shared/paging";
import { parse } from "@/lib/services/shared/parse";
import type { Page } from "@/sdk/src/protocol";

export async function listStrayWrites(caller: Caller, input: unknown): Promise<Page<StrayWriteView>> {
  authorise(caller, "read");
  const { runId, limit, cursor } = parse(runPartOperations.listStrayWrites.input, input);
  await findRun(caller.db.orm, runId);
  const found = await caller.db.orm
    .select()
    .from(strayWrites)
    .where(
      and(eq(strayWrites.runId, runId), beyond(cursor, { createdAt: strayWrites.reportedAt, id: strayWrites.id }, "<")),
    )
    .orderBy(desc(strayWrites.reportedAt), desc(strayWrites.id))
    .limit(limit + 1);
  const views = found.map(({ id, kind, leaked, description, operationId, pauseId, reportedAt }) => ({
    id,
    kind,
    leaked,
    description,
    operationId,
    pauseId,
    reportedAt: iso(reportedAt),
  }));
  return pageOf(views, limit, (last) => timeCursorOf({ createdAt: last.reportedAt, id: last.id }));
}
