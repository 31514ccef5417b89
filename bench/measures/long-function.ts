import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { withDeployment } from "@/bench/harness/deployment";
import { type Measure, percentile, slowestFigure } from "@/bench/harness/measure";
import { type Moment, machineNow } from "@/bench/harness/moments";
import { sized } from "@/bench/harness/quick";

const FEW = sized(5000, 20);
const MANY = 10 * FEW;
const RESUMES = sized(7, 1);

export const longFunction: Measure = {
  name: "long-function",
  databases: ["postgres"],
  run: (database) =>
    withDeployment({ database }, async ({ client, addWorker }) => {
      const worker = await addWorker();

      /** The time from the request until the function has reached its last call. */
      async function timeToLastCall(request: () => Promise<unknown>): Promise<number> {
        const began = once(worker, "message") as Promise<[Moment]>;
        const requestedAt = machineNow();
        await request();
        return (await began)[0].at - requestedAt;
      }

      async function measure(operations: number): Promise<{ firstMs: number; resumesMs: number[] }> {
        let id = "";
        const firstMs = await timeToLastCall(async () => {
          ({ id } = await client.start("long-function", operations));
        });
        const resumesMs: number[] = [];
        while (resumesMs.length < RESUMES) {
          const hold = await client.pause({ runIds: [id] });
          while ((await client.get(id)).status !== "paused") await setTimeout(50);
          resumesMs.push(await timeToLastCall(() => client.resume(hold.id)));
        }
        await client.kill(id, { reason: "Measured" });
        return { firstMs, resumesMs };
      }

      const [few, many] = [await measure(FEW), await measure(MANY)];
      const [fewMs, manyMs] = [percentile(few.resumesMs, 50), percentile(many.resumesMs, 50)];
      const resuming = (operations: number) => `resuming a function with ${operations} operations`;
      return [
        { what: `${FEW} operations, one after another`, value: few.firstMs, unit: "ms" },
        {
          what: `${MANY} operations, one after another`,
          value: many.firstMs,
          unit: "ms",
          target: { atMost: 12 * few.firstMs },
        },
        { what: `${resuming(FEW)}, p50`, value: fewMs, unit: "ms", samples: RESUMES },
        slowestFigure(resuming(FEW), few.resumesMs, 1000),
        { what: `${resuming(MANY)}, p50`, value: manyMs, unit: "ms", samples: RESUMES, target: { atMost: 12 * fewMs } },
      ];
    }),
};
