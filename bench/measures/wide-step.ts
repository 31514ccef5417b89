import { withDeployment } from "@/bench/harness/deployment";
import type { Figure, Measure } from "@/bench/harness/measure";
import { sized } from "@/bench/harness/quick";

const FEW = sized(5000, 30);
const MANY = 10 * FEW;

export const wideStep: Measure = {
  name: "wide-step",
  databases: ["postgres"],
  run: (database) =>
    withDeployment({ database }, async ({ client, addWorker }) => {
      await addWorker();
      const figures: Figure[] = [];
      for (const kind of ["call", "effect", "sleep"]) {
        const time = async (count: number) =>
          Number(await client.result((await client.start("wide-step", { kind, count })).id));
        await time(FEW);
        const fewMs = await time(FEW);
        figures.push(
          { what: `a step with ${FEW} ${kind}s at once`, value: fewMs, unit: "ms" },
          {
            what: `a step with ${MANY} ${kind}s at once`,
            value: await time(MANY),
            unit: "ms",
            target: { atMost: 12 * fewMs },
          },
        );
      }
      return figures;
    }),
};
