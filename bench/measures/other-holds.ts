import { setTimeout } from "node:timers/promises";
import { effectsASecond, effectsInWindow, inTurns, withEffects } from "@/bench/contest/in-turns";
import type { Ledger } from "@/bench/contest/ledger";
import { RUNS } from "@/bench/contest/throughput";
import type { Deployment } from "@/bench/harness/deployment";
import { type Figure, type Measure, percentile } from "@/bench/harness/measure";
import { sized } from "@/bench/harness/quick";

const STANDING_HOLDS = sized(5000, 50);
const PAUSES_A_SECOND = 10;

/** The holds are copies of one real hold, each on another customer's label. They are placed and removed in SQL. */
async function besideStandingHolds({ client, server }: Deployment, ledger: Ledger): Promise<Figure[]> {
  const { id } = await client.pause({ labels: { customer: "other" } });
  await setTimeout(sized(2000, 0));
  const copies = (table: string, column: string, more = "") => `
    insert into ${table} select copy.* from ${table} original, generate_series(2, ${STANDING_HOLDS}) n,
      jsonb_populate_record(original, jsonb_build_object('${column}', md5(n::text)::uuid ${more})) copy
    where original.${column} = '${id}'`;
  const scope = ", 'scope', jsonb_build_object('labels', jsonb_build_object('customer', 'c' || n))";
  async function waitAfter(...statements: string[]): Promise<number> {
    for (const statement of [...statements, "vacuum analyze holds"]) await server.database.sql(statement);
    return percentile(
      (await effectsInWindow(ledger)).flatMap(({ gateMs }) => gateMs ?? []),
      50,
    );
  }
  const [without, beside] = await inTurns(
    () => waitAfter(`delete from holds where id <> '${id}'`, `delete from hold_reports where hold_id <> '${id}'`),
    () => waitAfter(`with reports as (${copies("hold_reports", "hold_id")}) ${copies("holds", "id", scope)}`),
  );
  const what = "an effect's wait at the gate, 1 run, p50";
  return [
    { what, value: without, unit: "ms" },
    {
      what: `${what}, with ${STANDING_HOLDS} standing holds`,
      value: beside,
      unit: "ms",
      target: { atMost: 1.2 * without },
    },
  ];
}

/** Other runs, which are in calls, are each paused and resumed in turn. */
async function besidePauses({ client, startRuns }: Deployment, ledger: Ledger): Promise<Figure[]> {
  const runIds = await startRuns(PAUSES_A_SECOND, "long-call");
  const rate = () => effectsASecond(ledger);
  async function pauseBriefly(runId: string): Promise<void> {
    const { id } = await client.pause({ runIds: [runId] });
    await setTimeout(300);
    await client.resume(id);
  }
  async function rateBesidePauses(): Promise<number> {
    const pauses: Promise<void>[] = [];
    const pausing = setInterval(
      () => pauses.push(pauseBriefly(runIds[pauses.length % runIds.length] as string)),
      1000 / PAUSES_A_SECOND,
    );
    const found = await rate();
    clearInterval(pausing);
    await Promise.all(pauses);
    // The holds' reports are built afterwards, and must not be charged to the next window.
    await setTimeout(sized(1500, 0));
    return found;
  }
  const [without, beside] = await inTurns(rate, rateBesidePauses);
  const what = `effects, ${RUNS} runs`;
  return [
    { what, value: without, unit: "a second" },
    {
      what: `${what}, while single runs are paused ${PAUSES_A_SECOND} times a second`,
      value: beside,
      unit: "a second",
      target: { atLeast: 0.8 * without },
    },
  ];
}

export const otherHolds: Measure = {
  name: "other-holds",
  databases: ["postgres"],
  run: async () => [...(await withEffects(1, besideStandingHolds)), ...(await withEffects(RUNS, besidePauses))],
};
