import { setImmediate } from "node:timers/promises";
import type { PGlite } from "@electric-sql/pglite";
import { drizzle } from "drizzle-orm/pglite";
import PQueue from "p-queue";
import type { Database } from "@/db/database";

/** The embedded database does one thing at a time. This decides whose turn it is: an order to pause goes first. */
export class Turns {
  private readonly queue = new PQueue({ concurrency: 1 });

  constructor(private readonly client: PGlite) {}

  handles({ goFirst }: { goFirst: boolean }): Database["forOrders"] {
    const { client } = this;
    const priority = Number(goFirst);
    // These are the only methods that Drizzle calls.
    const takingTurns: Pick<PGlite, "query" | "transaction"> = {
      query: (...args) => this.take(priority, () => client.query(...args)),
      transaction: (work) => this.take(priority, () => client.transaction(work)),
    };
    const orm = drizzle({ client: takingTurns as PGlite });
    return { orm, transaction: (work, config) => orm.transaction(work, config) };
  }

  /** Resolves when all that has been asked for so far is done. */
  async drained(): Promise<void> {
    await this.take(0, async () => {});
  }

  private take<Result>(priority: number, work: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      async function turn(): Promise<void> {
        await work().then(resolve, reject);
        // PGlite blocks the process, so timers and sockets get their time here. An order also asks for its next
        // statement meanwhile, so that nothing gets in between its statements.
        await setImmediate();
      }
      void this.queue.add(turn, { priority });
    });
  }
}
