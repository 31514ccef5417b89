import { setTimeout } from "node:timers/promises";
import type { Desk } from "../operators/desk";
import { holdFamilyOf, keepFamilyGoing } from "../operators/families";
import { probeReplica } from "../operators/probes";
import type { Random } from "../shared/random";
import { WORKER_TIMEOUT_MS, workerOf } from "../shared/workload";
import type { Mishap } from "../world/proxy";
import type { World } from "../world/world";
import type { Turns } from "./turns";

export interface Stage {
  world: World;
  turns: Turns;
  desk: Desk;
  /** Has an operator do a job, which may outlast the fault. */
  employ(job: Promise<void>): void;
}

interface Fault {
  /** Its cards in the deck. */
  cards: number;
  isOfNetwork?: boolean;
  /** Resolves once the fault is mended, with false if its moment never came. */
  strike(stage: Stage, random: Random, name: string): Promise<unknown>;
}

type Seat = World["workers"][number] | World["replicas"][number];

const TRAP_PATIENCE_MS = 90_000;

const onOne = (
  cards: number,
  among: (world: World) => Seat[],
  deed: (seat: Seat, random: Random) => Promise<void>,
): Fault => ({
  cards,
  strike({ world, turns }, random) {
    const seat = random.pick(among(world));
    return turns.take(seat, () => deed(seat, random));
  },
});

/** Afterwards every replica must take a Pause again. */
const onDatabase = (deed: (world: World, random: Random) => Promise<void>): Fault => ({
  cards: 1,
  strike: ({ world, turns, desk, employ }, random, name) =>
    turns.take(world.postgres, async () => {
      await deed(world, random);
      await Promise.all(world.replicas.map((seat) => probeReplica(desk, seat, name, employ)));
    }),
});

const onNetwork = (cards: number, deed: (proxy: World["proxy"], random: Random) => Promise<void>): Fault => ({
  cards,
  isOfNetwork: true,
  strike: ({ world }, random) => deed(world.proxy, random),
});

const spellOf = (mishap: Mishap) => onNetwork(3, (proxy, random) => proxy.disturb(mishap, random.between(50, 300)));

const workers = (world: World) => world.workers;
const replicas = (world: World) => world.replicas;
/** The first is only ever frozen, so it has no excuse for a leak that it does not report. */
const mortalWorkers = (world: World) => world.workers.slice(1);

function freeSeatOf(worker: string, seats: Seat[], turns: Turns): Seat | undefined {
  return seats.find((seat) => seat.current?.name === worker && turns.isFree(seat));
}

/** It wakes, just after it has been given up for lost, to an answer that says it may begin an effect. */
const freezeBeforeAdmission: Fault["strike"] = ({ world, turns }, random) =>
  world.proxy.admissions.wait(TRAP_PATIENCE_MS, (worker) => {
    const seat = freeSeatOf(worker, world.workers, turns);
    return seat && turns.take(seat, () => seat.freeze(WORKER_TIMEOUT_MS + random.between(400, 1000)));
  });

/** The child's effect has reached the ledger and is not yet answered. An operator holds its family meanwhile. */
const loseChild: Fault["strike"] = ({ world, turns, desk, employ }) => {
  let isWaiting = true;
  employ(keepFamilyGoing(desk, () => isWaiting));
  const struck = world.ledger.arrivals.wait(TRAP_PATIENCE_MS, ({ agent, runId, entry }) => {
    const seat = agent === "child" ? freeSeatOf(workerOf(entry), mortalWorkers(world), turns) : undefined;
    if (seat) employ(holdFamilyOf(desk, runId));
    return seat && turns.take(seat, () => seat.replace("SIGKILL"));
  });
  return struck.finally(() => {
    isWaiting = false;
  });
};

const faults = {
  "worker killed": onOne(3, mortalWorkers, (seat) => seat.replace("SIGKILL")),
  "worker redeployed": onOne(1, mortalWorkers, (seat) => seat.replace("SIGTERM")),
  "worker frozen briefly": onOne(2, workers, (seat, random) => seat.freeze(random.between(100, 1200))),
  "worker frozen until lost": onOne(2, workers, (seat, random) =>
    seat.freeze(WORKER_TIMEOUT_MS + random.between(300, 3000)),
  ),
  "worker frozen before an admission": { cards: 2, strike: freezeBeforeAdmission },
  "child's worker killed under a hold": { cards: 2, strike: loseChild },
  "replica killed": onOne(2, replicas, (seat) => seat.replace("SIGKILL")),
  "replica frozen": onOne(1, replicas, (seat, random) =>
    // The longer freeze outlasts the time for which PostgreSQL lets a transaction idle.
    seat.freeze(random.chance(0.15) ? 5500 : random.between(100, 1200)),
  ),
  "PostgreSQL restarted": onDatabase(({ postgres }) => postgres.restart()),
  "database silent": onDatabase(async ({ postgres }) => postgres.silence()),
  "address points at the standby": onDatabase(({ postgres }, random) =>
    postgres.pointAtStandby(random.between(1000, 3000)),
  ),
  "failover to the standby and back": onDatabase((world, random) =>
    world.postgres.failOver(random.between(100, 1000), () => letWorkHappen(world, 1500, 10_000)),
  ),
  "requests dropped": spellOf("drop"),
  "answers dropped": spellOf("drop-answer"),
  "requests delayed": spellOf("delay"),
  "answers delayed": spellOf("delay-answer"),
  "requests repeated": spellOf("repeat"),
  "requests repeated later": spellOf("repeat-later"),
  "stream cut": onNetwork(5, (proxy) => proxy.cutStream()),
  "stream stalled": onNetwork(4, (proxy, random) => proxy.stallStream(random.between(200, 2000))),
} satisfies Record<string, Fault>;

export type FaultName = keyof typeof faults;
export const faultNames = Object.keys(faults) as FaultName[];

/** Has every kind of fault. `networkWeight` multiplies the network's cards. */
export function deckOf(networkWeight: number): FaultName[] {
  return faultNames.flatMap((name) => {
    const { cards, isOfNetwork }: Fault = faults[name];
    return Array.from({ length: isOfNetwork ? cards * networkWeight : cards }, () => name);
  });
}

const EFFECTS_BETWEEN_FAULTS = 4;
const LONGEST_GAP_MS = 3000;

/** Faults that come faster than a busy machine recovers would find nothing under way to break. */
async function letWorkHappen({ ledger }: World, leastMs: number, mostMs = LONGEST_GAP_MS): Promise<void> {
  const enough = ledger.attempts.length + EFFECTS_BETWEEN_FAULTS;
  const deadline = performance.now() + mostMs;
  await setTimeout(leastMs);
  while (ledger.attempts.length < enough && performance.now() < deadline) await setTimeout(10);
}

/**
 * Deals faults, which overlap, from one shuffled deck after another. Resolves once the last has been mended. A fault
 * whose moment never came is taken out of `dealt` again.
 */
export async function inflictFaults(
  stage: Stage,
  random: Random,
  deck: FaultName[],
  dealt: FaultName[],
  isEnough: () => boolean,
): Promise<void> {
  const strikes: Promise<void>[] = [];
  let cards: FaultName[] = [];
  let hasFailed = false;
  while (!isEnough() && !hasFailed) {
    await letWorkHappen(stage.world, random.between(50, 600));
    if (cards.length === 0) cards = random.shuffle(deck);
    const name = cards.pop() as FaultName;
    const fault: Fault = faults[name];
    dealt.push(name);
    const struck = fault.strike(stage, random.fork(strikes.length), name).then((hasStruck) => {
      if (hasStruck === false) dealt.splice(dealt.lastIndexOf(name), 1);
    });
    struck.catch(() => {
      hasFailed = true;
    });
    strikes.push(struck);
  }
  await Promise.all(strikes);
}
