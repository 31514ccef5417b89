import { eq } from "drizzle-orm";
import { z } from "zod";
import type { Executor } from "@/db/database";
import { drills } from "@/db/schema";
import type { Drill, DrillRecord } from "@/lib/domain/drills/types";
import { toDrill } from "@/lib/domain/drills/view";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { ServiceError } from "@/lib/services/errors";
import { id } from "@/lib/services/fields";
import { parse } from "@/lib/services/parse";

export const getDrillInput = z.object({ drillId: id });

export async function findDrill(executor: Executor, drillId: string): Promise<DrillRecord> {
  const [drill] = await executor.select().from(drills).where(eq(drills.id, drillId));
  if (!drill) throw new ServiceError("not_found", `There is no drill ${drillId}.`);
  return drill;
}

export async function getDrill(caller: Caller, given: unknown): Promise<Drill> {
  authorise(caller, "read");
  return toDrill(await findDrill(caller.db.orm, parse(getDrillInput, given).drillId));
}
