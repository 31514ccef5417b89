import { setTimeout } from "node:timers/promises";
import type { Random } from "./random";
import type { Mishap } from "./world/proxy";
import { WORKER_TIMEOUT_MS, type World } from "./world/world";

interface Fault {
  /** Its cards in the deck. */
  cards: number;
  isOfNetwork?: boolean;
  /** Gives the deed, and its target if that can suffer only one fault at a time. */
  aim(world: World, random: Random): { target?: object; strike(): Promise<void> };
}

type Seat = World["workers"][number] | World["replicas"][number];

function onOne(cards: number, among: (world: World) => Seat[], deed: (seat: Seat, random: Random) => Promise<void>) {
  const aim: Fault["aim"] = (world, random) => {
    const target = random.pick(among(world));
    return { target, strike: () => deed(target, random) };
  };
  return { cards, aim };
}

const onNetwork = (cards: number, deed: (proxy: World["proxy"], random: Random) => Promise<void>): Fault => ({
  cards,
  isOfNetwork: true,
  aim: ({ proxy }, random) => ({ strike: () => deed(proxy, random) }),
});

const spellOf = (mishap: Mishap) => onNetwork(3, (proxy, random) => proxy.disturb(mishap, random.between(50, 300)));

const workers = (world: World) => world.workers;
const replicas = (world: World) => world.replicas;
/** The first is only ever frozen, so it has no excuse for a leak that it does not report. */
const mortalWorkers = (world: World) => world.workers.slice(1);

const faults = {
  "worker killed": onOne(4, mortalWorkers, (seat) => seat.replace("SIGKILL")),
  "worker redeployed": onOne(1, mortalWorkers, (seat) => seat.replace("SIGTERM")),
  "worker frozen briefly": onOne(2, workers, (seat, random) => seat.freeze(random.between(100, 1200))),
  "worker frozen until lost": onOne(2, workers, (seat, random) =>
    seat.freeze(WORKER_TIMEOUT_MS + random.between(300, 3000)),
  ),
  "replica killed": onOne(2, replicas, (seat) => seat.replace("SIGKILL")),
  "replica frozen": onOne(1, replicas, (seat, random) =>
    // The longer freeze outlasts the time for which PostgreSQL lets a transaction idle.
    seat.freeze(random.chance(0.15) ? 5500 : random.between(100, 1200)),
  ),
  "PostgreSQL restarted": { cards: 1, aim: ({ postgres }) => ({ target: postgres, strike: postgres.restart }) },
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

/** Has every kind of fault. */
export function deckOf(networkWeight: number): FaultName[] {
  return faultNames.flatMap((name) => {
    const { cards, isOfNetwork }: Fault = faults[name];
    return Array.from({ length: isOfNetwork ? cards * networkWeight : cards }, () => name);
  });
}

const EFFECTS_BETWEEN_FAULTS = 4;
const LONGEST_GAP_MS = 1500;

/** Faults that come faster than a busy machine recovers would find nothing under way to break. */
async function letWorkHappen({ ledger }: World, leastMs: number): Promise<void> {
  const enough = ledger.attempts.length + EFFECTS_BETWEEN_FAULTS;
  const deadline = performance.now() + LONGEST_GAP_MS;
  await setTimeout(leastMs);
  while (ledger.attempts.length < enough && performance.now() < deadline) await setTimeout(10);
}

/** Deals faults, which overlap, from one shuffled deck after another. Resolves once the last has been mended. */
export async function inflictFaults(
  world: World,
  random: Random,
  deck: FaultName[],
  dealt: FaultName[],
  isEnough: () => boolean,
): Promise<void> {
  const latestOn = new Map<object, Promise<void>>();
  const strikes: Promise<void>[] = [];
  let cards: FaultName[] = [];
  let hasFailed = false;
  while (!isEnough() && !hasFailed) {
    await letWorkHappen(world, random.between(50, 600));
    if (cards.length === 0) cards = random.shuffle(deck);
    const name = cards.pop() as FaultName;
    const fault: Fault = faults[name];
    const { target, strike } = fault.aim(world, random.fork(dealt.length));
    const struck = Promise.resolve(target && latestOn.get(target)).then(strike);
    struck.catch(() => {
      hasFailed = true;
    });
    if (target) latestOn.set(target, struck);
    strikes.push(struck);
    dealt.push(name);
  }
  await Promise.all(strikes);
}
