import { setTimeout } from "node:timers/promises";
import { compare, type Named, withLedger } from "@/bench/contest/compare";
import type { Contender } from "@/bench/contest/contender";
import type { Ledger } from "@/bench/contest/ledger";
import { WAIT_MS } from "@/bench/contest/workload";
import { type Figure, latencyFigures, type Measure, percentile } from "@/bench/harness/measure";
import { sized } from "@/bench/harness/quick";
import type { DatabaseKind } from "@/test/support/database";
import { waitFor } from "@/test/support/wait";

const WARM_UP_ROUNDS = sized(1, 0);
const ROUNDS = sized(20, 2);
const FLEET = sized(200, 20);

const shapes = { "call-then-effect": `${WAIT_MS} ms call`, "slow-effect": `${WAIT_MS} ms effect` };
type Shape = keyof typeof shapes;

/** The targets. Effects must end before either system can stop, so there is less to gain with those. */
const shareOfLangGraph: Record<Shape, number> = { "call-then-effect": 0.25, "slow-effect": 1 };

/** Each time is from the operator's request. */
interface Round {
  saidStoppedMs: number;
  /** 0 if no effect landed after the request. */
  lastEffectMs: number;
  lateEffects: number;
}

interface Result {
  rounds: Round[];
  repeats: number;
}

function everyRunAppends({ entries }: Ledger, runs: number): Promise<boolean> {
  const from = entries.length;
  return waitFor("an effect of every run", () => new Set(entries.slice(from).map(({ run }) => run)).size === runs);
}

async function silence({ entries }: Ledger): Promise<void> {
  for (let seen = -1; seen !== entries.length; await setTimeout(WAIT_MS + 50)) seen = entries.length;
}

function trial(contender: Contender, runs: number, kind: Shape): Promise<Result> {
  return withLedger(contender, async (fleet, ledger) => {
    const rounds: Round[] = [];
    await fleet.start(runs, { kind });
    await everyRunAppends(ledger, runs);
    while (rounds.length < WARM_UP_ROUNDS + ROUNDS) {
      // Any moment of a step is as likely as any other.
      await setTimeout(Math.random() * WAIT_MS);
      const askedAt = performance.now();
      const stoppedAt = await fleet.pause();
      await silence(ledger);
      rounds.push({
        saidStoppedMs: stoppedAt - askedAt,
        lastEffectMs: Math.max(0, (ledger.entries.at(-1)?.at ?? 0) - askedAt),
        lateEffects: ledger.entries.filter(({ at }) => at > stoppedAt).length,
      });
      await Promise.all([everyRunAppends(ledger, runs), fleet.resume()]);
    }
    return { rounds, repeats: ledger.repeats() };
  });
}

const timed = ({ rounds }: Result): Round[] => rounds.slice(WARM_UP_ROUNDS);
const stopsMs = (result: Result): number[] => timed(result).map(({ saidStoppedMs }) => saidStoppedMs);

function figuresOf(result: Named<Result>, setting: string, isOurs: boolean, p95AtMost?: number): Figure[] {
  const title = `${result.name}, ${setting}`;
  const late = result.rounds.reduce((sum, { lateEffects }) => sum + lateEffects, 0);
  const count = { unit: "effects", samples: result.rounds.length, target: isOurs ? { atMost: 0 } : undefined };
  const trueStopsMs = timed(result).map((round) => Math.max(round.saidStoppedMs, round.lastEffectMs));
  return [
    ...latencyFigures(`${title}: request to "all stopped"`, stopsMs(result), p95AtMost),
    ...(late > 0 ? latencyFigures(`${title}: request to the last effect`, trueStopsMs) : []),
    { ...count, what: `${title}: landed after "all stopped"`, value: late },
    { ...count, what: `${title}: repeated on resume`, value: result.repeats },
  ];
}

async function manyRuns(database: DatabaseKind, shape: Shape): Promise<Figure[]> {
  const { ours, langGraph, all } = await compare(database, (contender) => trial(contender, FLEET, shape));
  const target = langGraph && percentile(stopsMs(langGraph), 95) * shareOfLangGraph[shape];
  const setting = `${FLEET} runs, ${shapes[shape]}`;
  return all.flatMap((result) => figuresOf(result, setting, result === ours, result === ours ? target : undefined));
}

async function oneRun(database: DatabaseKind): Promise<Figure[]> {
  const { ours, all } = await compare(database, (contender) => trial(contender, 1, "slow-effect"));
  const setting = `1 run, ${shapes["slow-effect"]}`;
  const beyondMs = timed(ours).map(({ saidStoppedMs, lastEffectMs }) => saidStoppedMs - lastEffectMs);
  return [
    ...latencyFigures(`${ours.name}, ${setting}: beyond what the effect still needed`, beyondMs, 20),
    ...all.flatMap((result) => figuresOf(result, setting, result === ours)),
  ];
}

export const hold: Measure = {
  name: "hold",
  run: async (database) => [
    ...(await oneRun(database)),
    ...(await manyRuns(database, "call-then-effect")),
    ...(await manyRuns(database, "slow-effect")),
  ],
};
