import { setTimeout } from "node:timers/promises";
import { holdFamilyOf, keepFamilyGoing } from "../operators/families";
import type { Operator } from "../operators/operator";
import { probeReplica } from "../operators/probes";
import type { Random } from "../shared/random";
import { isChild, WORKER_TIMEOUT_MS, workerOf } from "../shared/workload";
import type { NetworkFault } from "../world/proxy";
import { waitForPendingTrip } from "../world/trips";
import type { World } from "../world/world";
import type { TargetLocks } from "./target-locks";

export interface FaultContext {
  world: World;
  locks: TargetLocks;
  operator: Operator;
  /** Starts an operator's job in the background. It may outlast the fault. */
  inBackground(job: Promise<void>): void;
}

interface Fault {
  /** How many times it appears in each round of faults. */
  weight: number;
  isOfNetwork?: boolean;
  /**
   * Causes the fault, and resolves once it is over. Resolves with false if the moment that it waited for never came.
   */
  inflict(context: FaultContext, random: Random, name: string): Promise<unknown>;
}

type Slot = World["workers"][number] | World["replicas"][number];

const TRIGGER_TIMEOUT_MS = 90_000;

const onOne = (
  weight: number,
  among: (world: World) => Slot[],
  action: (slot: Slot, random: Random) => Promise<void>,
): Fault => ({
  weight,
  inflict({ world, locks }, random) {
    const slot = random.pick(among(world));
    return locks.take(slot, () => action(slot, random));
  },
});

/** Afterwards every replica must take a Pause again. */
const onDatabase = (action: (world: World, random: Random) => Promise<void>): Fault => ({
  weight: 1,
  inflict: ({ world, locks, operator, inBackground }, random, name) =>
    locks.take(world.postgres, async () => {
      await action(world, random);
      await Promise.all(world.replicas.map((slot) => probeReplica(operator, slot, name, inBackground)));
    }),
});

const onNetwork = (weight: number, action: (proxy: World["proxy"], random: Random) => Promise<void>): Fault => ({
  weight,
  isOfNetwork: true,
  inflict: ({ world }, random) => action(world.proxy, random),
});

const networkFaultOf = (networkFault: NetworkFault) =>
  onNetwork(3, (proxy, random) => proxy.disturb(networkFault, random.between(50, 300)));

const workers = (world: World) => world.workers;
const replicas = (world: World) => world.replicas;
/** The first worker is frozen but never killed. It always lives to report a leak, so the checker can require it to. */
const killableWorkers = (world: World) => world.workers.slice(1);

function freeSlotOf(worker: string, slots: Slot[], locks: TargetLocks): Slot | undefined {
  return slots.find((slot) => slot.current?.name === worker && locks.isFree(slot));
}

/**
 * Freezes a worker just before it reads an admission, until the server has counted it as lost. It then wakes to an
 * answer that says that it may begin an effect.
 */
const freezeBeforeAdmission: Fault["inflict"] = ({ world, locks }, random) =>
  world.proxy.admissions.wait(TRIGGER_TIMEOUT_MS, (worker) => {
    const slot = freeSlotOf(worker, world.workers, locks);
    return slot && locks.take(slot, () => slot.freeze(WORKER_TIMEOUT_MS + random.between(400, 1000)));
  });

/**
 * Kills a child run's worker when its effect has reached the ledger but has not been answered. Meanwhile an operator
 * places a hold on the child's ancestors.
 */
const loseChild: Fault["inflict"] = ({ world, locks, operator, inBackground }, random) => {
  let isWaiting = true;
  inBackground(
    keepFamilyGoing(
      operator,
      () => random.pick(world.styles),
      () => isWaiting,
    ),
  );
  const outcome = world.ledger.arrivals.wait(TRIGGER_TIMEOUT_MS, ({ agent, runId, stepCall }) => {
    const slot = isChild(agent) ? freeSlotOf(workerOf(stepCall), killableWorkers(world), locks) : undefined;
    if (slot) inBackground(holdFamilyOf(operator, runId));
    return slot && locks.take(slot, () => slot.replace("SIGKILL"));
  });
  return outcome.finally(() => {
    isWaiting = false;
  });
};

/** Kills a replica between a trip's two commits. It may be the one that was to place the hold, or another. */
const killAtTrip: Fault["inflict"] = ({ world, locks }, random) => {
  const slot = random.pick(world.replicas);
  return locks.take(slot, async () => {
    await locks.take(world.postgres, () => waitForPendingTrip(world.postgres.url));
    await slot.replace("SIGKILL");
  });
};

const faults = {
  "worker killed": onOne(3, killableWorkers, (slot) => slot.replace("SIGKILL")),
  "worker redeployed": onOne(1, killableWorkers, (slot) => slot.replace("SIGTERM")),
  "worker frozen briefly": onOne(2, workers, (slot, random) => slot.freeze(random.between(100, 1200))),
  "worker frozen until lost": onOne(2, workers, (slot, random) =>
    slot.freeze(WORKER_TIMEOUT_MS + random.between(300, 3000)),
  ),
  "worker frozen before an admission": { weight: 2, inflict: freezeBeforeAdmission },
  "child's worker killed under a hold": { weight: 2, inflict: loseChild },
  "replica killed": onOne(1, replicas, (slot) => slot.replace("SIGKILL")),
  "replica killed at a trip": { weight: 1, inflict: killAtTrip },
  "replica frozen": onOne(1, replicas, (slot, random) =>
    // The longer freeze outlasts the time for which PostgreSQL lets a transaction idle.
    slot.freeze(random.chance(0.15) ? 5500 : random.between(100, 1200)),
  ),
  "PostgreSQL restarted": onDatabase(({ postgres }) => postgres.restart()),
  "database silent": onDatabase(async ({ postgres }) => postgres.silence()),
  "address points at the standby": onDatabase(({ postgres }, random) =>
    postgres.pointAtStandby(random.between(1000, 3000)),
  ),
  "failover to the standby and back": onDatabase((world, random) =>
    world.postgres.failOver(random.between(100, 1000), () => letWorkHappen(world, 1500, 10_000)),
  ),
  "requests dropped": networkFaultOf("drop"),
  "answers dropped": networkFaultOf("drop-answer"),
  "requests delayed": networkFaultOf("delay"),
  "answers delayed": networkFaultOf("delay-answer"),
  "requests repeated": networkFaultOf("repeat"),
  "requests repeated later": networkFaultOf("repeat-later"),
  "stream cut": onNetwork(5, (proxy) => proxy.cutStream()),
  "stream stalled": onNetwork(4, (proxy, random) => proxy.stallStream(random.between(200, 2000))),
} satisfies Record<string, Fault>;

export type FaultName = keyof typeof faults;
export const faultNames = Object.keys(faults) as FaultName[];

/** One round of faults, with every kind in it. `networkWeight` multiplies how often the network's faults appear. */
export function roundOfFaults(networkWeight: number): FaultName[] {
  return faultNames.flatMap((name) => {
    const { weight, isOfNetwork }: Fault = faults[name];
    return Array.from({ length: isOfNetwork ? weight * networkWeight : weight }, () => name);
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
 * Causes faults, which overlap, from one shuffled round after another, and resolves once the last is over. `inflicted`
 * collects their names. A fault whose moment never came is removed from it again.
 */
export async function inflictFaults(
  context: FaultContext,
  random: Random,
  round: FaultName[],
  inflicted: FaultName[],
  isEnough: () => boolean,
): Promise<void> {
  const outcomes: Promise<void>[] = [];
  let remaining: FaultName[] = [];
  let hasFailed = false;
  while (!isEnough() && !hasFailed) {
    await letWorkHappen(context.world, random.between(50, 600));
    if (remaining.length === 0) remaining = random.shuffle(round);
    const name = remaining.pop() as FaultName;
    const fault: Fault = faults[name];
    inflicted.push(name);
    const outcome = fault.inflict(context, random.fork(outcomes.length), name).then((hasHappened) => {
      if (hasHappened === false) inflicted.splice(inflicted.lastIndexOf(name), 1);
    });
    outcome.catch(() => {
      hasFailed = true;
    });
    outcomes.push(outcome);
  }
  await Promise.all(outcomes);
}
