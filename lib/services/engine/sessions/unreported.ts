import { sql } from "drizzle-orm";
import { readJson, rowsOf } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { operations } from "@/db/schema";
import { sessionLimits } from "@/lib/contract/engine/codes";
import type { SessionEffect } from "@/lib/contract/engine/sessions";
import { toSessionEffect } from "@/lib/domain/engine/views/effect";

export async function readUnreported(executor: Executor, sessionId: string): Promise<SessionEffect[]> {
  const unreported = rowsOf(
    operations,
    sql`where run_id = ${sessionId} and (status = 'in_flight' or ambiguous)
      order by ambiguous, created_at desc limit ${sessionLimits.openEffects}`,
  );
  return (await readJson(executor, unreported)).map(toSessionEffect);
}
