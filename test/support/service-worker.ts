import { randomUUID } from "node:crypto";
import { claimRuns, planClaims } from "@/lib/services/engine/dispatch/claim";
import { commitBatch } from "@/lib/services/engine/workers/commit-batch";
import { leave } from "@/lib/services/engine/workers/depart";
import { registerWorker } from "@/lib/services/engine/workers/register";
import type { Caller } from "@/lib/services/shared/context";
import type { Assignment, Item } from "@/sdk/src/protocol";

/** A worker that calls the services in the test's own process, and does nothing until the test tells it to. */
export async function serviceWorker(caller: Caller, agentNames: string[]) {
  const workerId = randomUUID();
  const agents = agentNames.map((name) => ({
    name,
    version: 1,
    migratesFrom: [],
    replays: [],
    secrets: [],
    settings: {},
  }));
  const registration = { protocol: 1, workerId, name: "test", concurrency: 1000, accepting: true, agents, runs: [] };
  const { connectionId } = await registerWorker(caller, registration);

  function takeUp(assignment: Assignment) {
    const { runId, epoch } = assignment;
    let seq = 0;
    /** Commits one item, and gives its answer. `through` lets a test delay this one request's transaction. */
    async function send(item: Item, through = caller) {
      const runs = [{ runId, epoch, firstSeq: ++seq, items: [item] }];
      return (await commitBatch(through, { workerId, runs, notes: [] })).runs[0].answers[0];
    }
    return { assignment, send };
  }

  return {
    /** Takes the runs of its agents that are ready. */
    async claim() {
      const offers = await planClaims(caller, new Set([connectionId]));
      const messages = await Promise.all(offers.map((offer) => claimRuns(caller, offer)));
      return messages.flat().map(({ assignment }) => takeUp(assignment));
    },
    /** The server takes its runs away, as it does those of a worker that has timed out. */
    leave: () => leave(caller, { workerId }),
  };
}
