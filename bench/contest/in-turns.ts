/** Runs the `effect` workload with and without something beside it, to see what that costs. */
import { setTimeout } from "node:timers/promises";
import { type Deployment, withDeployment } from "@/bench/harness/deployment";
import { type Figure, percentile } from "@/bench/harness/measure";
import { sized } from "@/bench/harness/quick";
import { type Ledger, startLedger } from "./ledger";
import { WORKERS } from "./pausepoint";

const WARM_UP_MS = sized(8000, 500);
const WINDOW_MS = sized(3000, 500);
/** A shared machine's speed drifts, so the two conditions take turns, and each is given its median. */
const TURNS = sized(7, 1);

export async function withEffects(runs: number, use: (deployment: Deployment, ledger: Ledger) => Promise<Figure[]>) {
  const ledger = await startLedger();
  return withDeployment({ database: "postgres" }, async (deployment) => {
    await deployment.addWorker(WORKERS.TypeScript, { LEDGER_URL: ledger.url });
    for (let count = 0; count < runs; count++)
      await deployment.client.start("effect", null, { labels: { customer: "me" } });
    await setTimeout(WARM_UP_MS);
    return use(deployment, ledger);
  }).finally(ledger.close);
}

export async function inTurns(
  without: () => Promise<number>,
  beside: () => Promise<number>,
): Promise<[number, number]> {
  const [plain, other]: [number[], number[]] = [[], []];
  while (plain.length < TURNS) {
    plain.push(await without());
    other.push(await beside());
  }
  return [percentile(plain, 50), percentile(other, 50)];
}

export async function effectsInWindow({ entries }: Ledger): Promise<Ledger["entries"]> {
  const from = entries.length;
  await setTimeout(WINDOW_MS);
  return entries.slice(from);
}

export async function effectsASecond(ledger: Ledger): Promise<number> {
  return (1000 * (await effectsInWindow(ledger)).length) / WINDOW_MS;
}
