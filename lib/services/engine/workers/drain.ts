import { eq } from "drizzle-orm";
import { z } from "zod";
import { databaseNow, readJson } from "@/db/bulk";
import { workers } from "@/db/schema";
import { refOf } from "@/lib/domain/shared/actors";
import { lockWorker, noSuchWorker } from "@/lib/services/engine/queries/workers";
import { transactCommand } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { id } from "@/lib/services/shared/fields";
import { parse } from "@/lib/services/shared/parse";

export const drainWorkerInput = z.strictObject({ workerId: id, draining: z.boolean().default(true) });

/** A draining worker hands its runs back and is given no more. */
export async function drainWorker(caller: Caller, given: unknown): Promise<z.output<typeof drainWorkerInput>> {
  authorise(caller, "operate");
  const input = parse(drainWorkerInput, given);
  const { workerId, draining } = input;
  return transactCommand(caller, "shared", { name: "drainWorker", input }, async (unit) => {
    const worker = await lockWorker(unit.tx, workerId);
    if (!worker) throw noSuchWorker(workerId);
    if (worker.status !== "connected") throw new ServiceError("wrong_state", "The worker is no longer connected.");
    await unit.tx.update(workers).set({ draining }).where(eq(workers.id, workerId));
    const at = await readJson(unit.tx, databaseNow);
    unit.record(
      { type: "worker.drain_set", data: { workerId, name: worker.name, draining } },
      { at, actor: refOf(caller.actor) },
    );
    if (draining) unit.signal(workerId, { type: "drain" });
    else unit.topics.add("workers");
    return input;
  });
}
