import { eq } from "drizzle-orm";
import type { Executor } from "@/db/database";
import { holds } from "@/db/schema";
import type { HoldRecord } from "@/lib/domain/records";
import { ServiceError } from "@/lib/services/errors";

export async function findHold(executor: Executor, holdId: string): Promise<HoldRecord> {
  const [hold] = await executor.select().from(holds).where(eq(holds.id, holdId));
  if (!hold) throw new ServiceError("not_found", `There is no hold ${holdId}.`);
  return hold;
}
