import { eq } from "drizzle-orm";
import { databaseNow, readJson } from "@/db/bulk";
import { workers } from "@/db/schema";
import { fleetOperations } from "@/lib/contract/engine/fleet";
import type { AnswerOf } from "@/lib/contract/operations";
import { refOf } from "@/lib/domain/shared/actors";
import { lockWorker, noSuchWorker } from "@/lib/services/engine/queries/workers";
import { transactCommand } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";

/** A draining worker hands its runs back and is given no more. */
export async function drainWorker(caller: Caller, given: unknown): Promise<AnswerOf<"drainWorker">> {
  authorise(caller, "operate");
  const input = parse(fleetOperations.drainWorker.input, given);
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
