import { randomUUID } from "node:crypto";
import { claimRuns, planClaims } from "@/lib/services/engine/dispatch/claim";
import { commitBatch } from "@/lib/services/engine/workers/commit-batch";
import { leave } from "@/lib/services/engine/workers/depart";
import { registerWorker } from "@/lib/services/engine/workers/register";
import type { Caller } from "@/lib/services/shared/context";
import type { Assignment, Item, RunBatch, RunRef } from "@/sdk/src/protocol";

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
  let { connectionId } = await registerWorker(caller, registration);

  function takeUp(assignment: Assignment) {
    const { runId, epoch } = assignment;
    let seq = 0;
    /** The run's part of a batch, with these as its next items. */
    function partWith(...items: Item[]): RunBatch {
      seq += items.length;
      return { runId, epoch, firstSeq: seq - items.length + 1, items };
    }
    /** Commits one item, and gives its answer. `through` lets a test delay this one request's transaction. */
    const send = async (item: Item, through = caller) => (await commit([partWith(item)], through))[0]?.[0];
    return { assignment, runId, partWith, send };
  }

  /** Gives the answers to each part. */
  async function commit(runs: RunBatch[], through = caller) {
    return (await commitBatch(through, { workerId, runs, notes: [] })).runs.map(({ answers }) => answers);
  }

  return {
    connection: () => ({ workerId, connectionId }),
    commit,
    /** Takes up to a slice of the runs of its agents that are ready. */
    async claim() {
      const offers = await planClaims(caller, new Set([connectionId]));
      const messages = await Promise.all(offers.map((offer) => claimRuns(caller, offer)));
      return messages.flat().flatMap((message) => (message.type === "assign" ? takeUp(message.assignment) : []));
    },
    async registerAgain(runs: RunRef[], through = caller) {
      ({ connectionId } = await registerWorker(through, { ...registration, runs }));
    },
    /** The server takes its runs away, as it does those of a worker that has timed out. */
    leave: (through = caller) => leave(through, { workerId }),
  };
}
