import type { WorkerRecord } from "@/lib/domain/engine/model/records";
import { canLoad, type RunKind } from "@/lib/domain/engine/model/versions";
import type { Queue } from "@/lib/services/engine/queries/run-kinds";

export type Candidate = Pick<WorkerRecord, "id" | "agents" | "concurrency"> & { owned: number };

export interface Offer {
  workerId: string;
  kinds: RunKind[];
  limit: number;
}

/** So that no worker waits long for its turn. */
const MOST_OFFERED = 500;

/** Shares the ready runs evenly among the workers that can load them, the least busy first. */
export function planOffers(ready: Queue[], candidates: Candidate[]): Offer[] {
  const withRoom = candidates.filter(({ owned, concurrency }) => owned < concurrency);
  const loads = (worker: Candidate, kind: Queue): boolean =>
    kind.avoids !== worker.id && worker.agents.some((agent) => canLoad(agent, kind));
  const queues = ready.map((kind) => ({
    kind,
    left: kind.count,
    takers: withRoom.filter((worker) => loads(worker, kind)).length,
  }));

  return withRoom
    .toSorted((a, b) => a.owned / a.concurrency - b.owned / b.concurrency)
    .flatMap((worker) => {
      const own = queues.filter(({ kind }) => loads(worker, kind));
      let share = 0;
      for (const queue of own) {
        const taken = Math.ceil(queue.left / queue.takers--);
        queue.left -= taken;
        share += taken;
      }
      const limit = Math.min(share, worker.concurrency - worker.owned, MOST_OFFERED);
      return limit > 0 ? [{ workerId: worker.id, kinds: own.map(({ kind }) => kind), limit }] : [];
    });
}
