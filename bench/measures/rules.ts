import { setTimeout } from "node:timers/promises";
import { effectsASecond, inTurns, withEffects } from "@/bench/contest/in-turns";
import type { Ledger } from "@/bench/contest/ledger";
import { RUNS } from "@/bench/contest/throughput";
import { type Deployment, withDeployment } from "@/bench/harness/deployment";
import { type Figure, type Measure, slowestFigure } from "@/bench/harness/measure";
import { past, seedOperations } from "@/bench/harness/past";
import { pressDuring } from "@/bench/harness/presses";
import { sized } from "@/bench/harness/quick";
import type { Rule, RuleCondition, RuleTrial, Trip } from "@/sdk/src/protocol";
import { type Api, apiOf } from "@/test/support/api";
import { createDatabase } from "@/test/support/database";

const RULES = 100;
const TRIPPING_MS = sized(30_000, 2000);
const TRIES = sized(3, 1);
const NEVER = 1_000_000_000;
const HOUR_MS = 3_600_000;
const everything = { all: true };

const neverReached: RuleCondition[] = [
  ...[{ repeats: NEVER }, { repeats: NEVER, except: ["poll"] }, { failures: NEVER }, { failures: NEVER - 1 }],
  ...[{ tokens: NEVER }, { costUsd: NEVER }, { effects: NEVER, name: "append" }].flatMap((when) => [
    when,
    { ...when, windowMs: HOUR_MS },
  ]),
];

async function replaceRules(api: Api, conditions: RuleCondition[]): Promise<void> {
  for (const { id } of (await api.get("/rules")).items as Rule[]) await api.send("DELETE", `/rules/${id}`);
  for (const [at, when] of conditions.entries())
    await api.post("/rules", { name: `Rule ${at}`, scope: everything, when, mode: "pause" });
}

async function besideRules({ server }: Deployment, ledger: Ledger): Promise<Figure[]> {
  const many = Array.from({ length: RULES / neverReached.length }, () => neverReached).flat();
  const rateUnder = (conditions: RuleCondition[]) => async () => {
    await replaceRules(apiOf(server), conditions);
    return effectsASecond(ledger);
  };
  const [without, beside] = await inTurns(rateUnder([]), rateUnder(many));
  const what = `effects, ${RUNS} runs`;
  return [
    { what: `${what}, with no rule`, value: without, unit: "a second" },
    { what: `${what}, with ${RULES} rules`, value: beside, unit: "a second", target: { atLeast: 0.9 * without } },
  ];
}

async function whileTripping(deployment: Deployment): Promise<Figure[]> {
  const api = apiOf(deployment.server);
  await replaceRules(api, [{ effects: 5 }]);
  let trips = 0;
  async function resumeEachTrip(): Promise<void> {
    for (const until = performance.now() + TRIPPING_MS; performance.now() < until; await setTimeout(50)) {
      const { items } = (await api.get("/trips?limit=200")) as { items: Trip[] };
      for (const { id } of items.filter(({ holdId, resumed }) => holdId && !resumed)) {
        await api.post(`/trips/${id}/resume`);
        trips += 1;
      }
    }
    if (trips === 0) throw new Error("No rule tripped");
  }
  const press = await pressDuring(deployment, "rules trip", resumeEachTrip());
  return [press, { what: "trips meanwhile", value: (1000 * trips) / TRIPPING_MS, unit: "a second" }];
}

const tried: RuleCondition[] = [
  ...[{ repeats: 5 }, { failures: 5 }, { tokens: 50_000 }, { costUsd: 0.2 }, { effects: 20 }],
  { effects: 100, windowMs: 60_000 },
];

async function whileTrying(deployment: Deployment): Promise<Figure[]> {
  const samplesMs: number[] = [];
  async function tryEach(): Promise<void> {
    for (const when of Array.from({ length: TRIES }, () => tried).flat()) {
      const beganAt = performance.now();
      const trial: RuleTrial = await apiOf(deployment.server).post("/rules/try", { scope: everything, when });
      samplesMs.push(performance.now() - beganAt);
      if (trial.events < past.events || trial.tripCount === 0)
        throw new Error(`${JSON.stringify(when)} read ${trial.events} events, and tripped ${trial.tripCount} times`);
    }
  }
  const idle = await pressDuring(deployment, "no rule is tried", setTimeout(sized(15_000, 200)));
  const press = await pressDuring(deployment, "rules are tried", tryEach());
  return [slowestFigure(`trying a rule on ${past.events} events`, samplesMs, 5000), idle, press];
}

export const rules: Measure = {
  name: "rules",
  databases: ["postgres"],
  async run(kind) {
    const live = await withEffects(RUNS, async (deployment, ledger) => [
      ...(await besideRules(deployment, ledger)),
      ...(await whileTripping(deployment)),
    ]);
    const database = await createDatabase(kind);
    const db = await database.open();
    await seedOperations(db).finally(() => db.close());
    return [...live, ...(await withDeployment({ database }, whileTrying))];
  },
};
