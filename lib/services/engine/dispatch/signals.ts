import { sql } from "drizzle-orm";
import { uuidArray } from "@/db/bulk";
import { queryRows } from "@/db/database";
import { workerSignals, workers } from "@/db/schema";
import { workerProtocolOperations } from "@/lib/contract/engine/worker-protocol";
import { findOwnWorker } from "@/lib/services/engine/queries/workers";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller, Services } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import type { WorkerMessage } from "@/sdk/src/protocol";

export async function admitStream(caller: Caller, given: unknown): Promise<{ connectionId: string }> {
  authorise(caller, "work");
  const { workerId, connectionId } = parse(workerProtocolOperations.connectWorker.input, given);
  const worker = await findOwnWorker(caller, workerId);
  if (worker.status !== "connected" || worker.connectionId !== connectionId) {
    throw new ServiceError("conflict", "connectionId: this connection is over. Register again.");
  }
  return { connectionId };
}

/**
 * Removes the waiting signals of these connections from the table, and gives them oldest first. If one is then lost
 * with its stream, it is made again from the run's row when the worker registers.
 */
export async function takeSignals(
  { db }: Services,
  connectionIds: Iterable<string>,
): Promise<{ connectionId: string; messages: WorkerMessage[] }[]> {
  const rows = await queryRows<{ connectionId: string; messages: string }>(
    db.orm,
    sql`
      with taken as (
        delete from ${workerSignals} using ${workers}
        where ${workers.id} = worker_id and connection_id = any(${uuidArray(connectionIds)})
        returning ${workerSignals.id}, connection_id, messages
      )
      select connection_id as "connectionId", messages::text from taken order by id`,
  );
  return rows.map(({ connectionId, messages }) => ({
    connectionId,
    messages: JSON.parse(messages) as WorkerMessage[],
  }));
}

export async function forgetSignalsOfDeparted({ db }: Services): Promise<void> {
  await db.orm
    .delete(workerSignals)
    .where(sql`worker_id not in (select id from ${workers} where status = 'connected')`);
}
