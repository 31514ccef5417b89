import { and, eq } from "drizzle-orm";
import { z } from "zod";
import { databaseNow, readJson } from "@/db/bulk";
import { pauses } from "@/db/schema";
import type { PauseDetail } from "@/lib/domain/run-views";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { ServiceError } from "@/lib/services/errors";
import { id } from "@/lib/services/fields";
import { parse } from "@/lib/services/parse";
import { readPauseDoubts, toPauseDetail } from "./list";

export const getPauseInput = z.object({ runId: id, pauseId: id });

export async function getPause(caller: Caller, input: unknown): Promise<PauseDetail> {
  authorise(caller, "read");
  const { runId, pauseId } = parse(getPauseInput, input);
  const { orm } = caller.db;
  const [pause] = await orm
    .select()
    .from(pauses)
    .where(and(eq(pauses.runId, runId), eq(pauses.id, pauseId)));
  if (!pause) throw new ServiceError("not_found", `The run has no pause ${pauseId}.`);
  return toPauseDetail(pause, await readJson(orm, databaseNow), await readPauseDoubts(orm, runId));
}
