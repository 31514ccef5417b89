import { and, desc, eq } from "drizzle-orm";
import { databaseNow, readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { pauses } from "@/db/schema";
import { type PauseDetail, pauseOperations } from "@/lib/contract/engine/pauses";
import { describeSettledDoubts, type FactsByRun, type SettledFact } from "@/lib/domain/engine/model/doubt";
import type { PauseRecord } from "@/lib/domain/engine/model/records";
import { type PauseDoubts, toPause } from "@/lib/domain/engine/views/pause";
import { readFactsOf } from "@/lib/services/engine/queries/doubt";
import { readSettledFacts } from "@/lib/services/engine/queries/past-unknowns";
import { readSummary } from "@/lib/services/engine/queries/run-summaries";
import { recordVouchOf } from "@/lib/services/engine/transaction/record-vouches";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { beyond, pageOf, timeCursorOf } from "@/lib/services/shared/paging";
import { parse } from "@/lib/services/shared/parse";
import type { Page } from "@/sdk/src/protocol";

const SETTLED_DOUBTS_SHOWN = 5;

type Doubts = PauseDoubts & { settled: FactsByRun<SettledFact> };

function toPauseDetail(pause: PauseRecord, now: number, doubts: Doubts): PauseDetail {
  const { overrun, drainedEffects } = pause;
  const settledDoubts = describeSettledDoubts(pause, doubts.settled, SETTLED_DOUBTS_SHOWN);
  return { ...toPause(pause, now, doubts), overrun, drainedEffects, settledDoubts };
}

async function readPauseDoubts(executor: Executor, runId: string): Promise<Doubts> {
  const { doubts } = await readSummary(executor, runId);
  const facts = await readFactsOf(executor, [runId]);
  return { isStopInDoubt: doubts.length > 0, facts, settled: await readSettledFacts(executor, runId) };
}

export async function listPauses(caller: Caller, input: unknown): Promise<Page<PauseDetail>> {
  authorise(caller, "read");
  const { runId, limit, cursor } = parse(pauseOperations.listPauses.input, input);
  const { orm } = caller.db;
  await recordVouchOf(caller, runId);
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

export async function getPause(caller: Caller, input: unknown): Promise<PauseDetail> {
  authorise(caller, "read");
  const { runId, pauseId } = parse(pauseOperations.getPause.input, input);
  const { orm } = caller.db;
  await recordVouchOf(caller, runId);
  const [pause] = await orm
    .select()
    .from(pauses)
    .where(and(eq(pauses.runId, runId), eq(pauses.id, pauseId)));
  if (!pause) throw new ServiceError("not_found", `The run has no pause ${pauseId}.`);
  return toPauseDetail(pause, await readJson(orm, databaseNow), await readPauseDoubts(orm, runId));
}
