import { join } from "node:path";
import type { Contender } from "@/bench/contest/contender";
import { withWorker } from "../shared/with-worker";
import { openChannel } from "./channel";

export const langGraph: Contender = {
  name: "LangGraph",
  withFleet: (surroundings, use) =>
    withWorker(join(import.meta.dirname, "worker.ts"), surroundings, async ({ url, sql, count }) => {
      let idleAt: Promise<number>;
      let onIdle = () => {};
      const channel = await openChannel(url, "reports", () => onIdle());
      const expectIdle = () => {
        idleAt = new Promise((resolve) => {
          onIdle = () => resolve(performance.now());
        });
      };
      return use({
        start(runs, workload) {
          expectIdle();
          return channel.send("commands", { type: "start", runs, workload });
        },
        pause: () => channel.send("commands", { type: "drain" }).then(() => idleAt),
        resume() {
          expectIdle();
          return channel.send("commands", { type: "resume" });
        },
        // A thread's first two checkpoints hold its input, and are no steps.
        committedSteps: () => count("checkpoints where (metadata ->> 'step')::int > 0"),
        completed: async () => void (await idleAt),
        sql,
      }).finally(channel.close);
    }),
};
