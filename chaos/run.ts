import { setMaxListeners } from "node:events";
import { setTimeout } from "node:timers/promises";
import { type Client, createClient } from "pausepoint/sdk";
import type { EventType, EventView } from "@/lib/contract/engine/events";
import type { Run, UsageReport } from "@/sdk/src/protocol";
import { waitFor } from "@/test/support/wait";
import type { Evidence } from "./check/evidence";
import { followEvents } from "./event-log";
import { type FaultName, inflictFaults } from "./faults";
import { TargetLocks } from "./faults/target-locks";
import { introduceAttachedAgent } from "./operators/attached";
import { Operator } from "./operators/operator";
import { Routine } from "./operators/routine";
import { addRules, resumeTrip } from "./operators/rules";
import { drillAndPause, resumeInVain } from "./operators/stuck-resumes";
import { type Random, seeded } from "./shared/random";
import { drilledAgents } from "./shared/workload";
import { startCountingVouches } from "./world/vouches";
import { type Size, startWorld, type WorkerCode, type World } from "./world/world";

export interface Plan extends Size, WorkerCode {
  seed: string;
  /** Faults go on until there have been at least this many faults, and this many pauses. */
  faults: number;
  pauses: number;
  round: FaultName[];
  /** How long to wait for the runs when none of them saves a step. */
  stallTimeoutMs?: number;
  onProgress?(faults: number, pauses: number): void;
}

const OPERATORS = 3;
const USAGE_TIMEOUT_MS = 30_000;
const endings: EventType[] = ["run.completed", "run.failed", "run.killed"];

/** What the event stream has delivered through the proxy so far. */
class Watch {
  readonly events: EventView[] = [];
  readonly finished = new Set<string | null>();
  pauses = 0;
  progressAt = performance.now();

  get hasUnfinished(): boolean {
    return this.events.some(({ type, runId }) => type === "run.started" && !this.finished.has(runId));
  }

  add(event: EventView): void {
    this.events.push(event);
    if (event.type === "pause.requested") this.pauses++;
    if (endings.includes(event.type)) this.finished.add(event.runId);
    if (event.type === "checkpoint.saved") this.progressAt = performance.now();
  }
}

export async function runChaos(plan: Plan): Promise<Evidence> {
  const random = seeded(plan.seed);
  const world = await startWorld(plan, random, plan);
  const over = new AbortController();
  setMaxListeners(0, over.signal);
  try {
    await world.fill();
    return await play(plan, world, random, over.signal);
  } finally {
    over.abort();
    await world.close();
  }
}

async function play(plan: Plan, world: World, random: Random, signal: AbortSignal): Promise<Evidence> {
  const { stallTimeoutMs = 60_000 } = plan;
  const throughProxy = { url: world.proxy.url, token: world.token };
  const watch = new Watch();
  void followEvents(throughProxy, signal, (event) => {
    watch.add(event);
    if (event.type === "hold.placed" && event.data.source === "rule")
      inBackground(resumeTrip(operator, event.holdId as string));
  });
  const operator = new Operator(throughProxy, signal, () => watch.events.at(-1)?.id ?? 0);
  const pausedRuns = await Promise.all(
    drilledAgents(plan.drilledAgents).map((agent) => drillAndPause(operator, agent)),
  );
  await introduceAttachedAgent(operator);
  await addRules(operator);
  const countVouches = await startCountingVouches(world.postgres.url);
  const routine = new Routine(operator, world.styles);
  const faults: FaultName[] = [];
  const troubles: string[] = [];
  const isStuck = () => performance.now() - watch.progressAt > stallTimeoutMs;
  const isAnyPauseLost = () => operator.observations.probes.some(({ gotThrough }) => !gotThrough);
  const isEnough = () => (faults.length >= plan.faults && watch.pauses >= plan.pauses) || isStuck();
  let areFaultsOn = true;
  let jobsRunning = 0;

  function inBackground(job: Promise<void>): void {
    jobsRunning++;
    void job
      .catch((error) => signal.aborted || troubles.push(`An operator's request failed: ${error.message}`))
      .finally(() => jobsRunning--);
  }
  const hasFinished = (id: string) => watch.finished.has(id);
  for (let run = 0; run < plan.runs; run++) {
    inBackground(routine.keepOneRunGoing(random.fork(`run ${run}`), () => areFaultsOn, hasFinished));
  }
  for (let run = 0; run < plan.ponderingRuns; run++) {
    inBackground(routine.keepOnePondering(random.fork(`pondering ${run}`), () => areFaultsOn, hasFinished));
  }
  for (let run = 0; run < plan.attachedRuns; run++) {
    inBackground(routine.keepOneAttached(random.fork(`attached ${run}`), world.ledger, () => areFaultsOn));
  }
  inBackground(routine.runMixedFamilies(hasFinished));
  for (let count = 0; count < OPERATORS; count++) {
    inBackground(routine.pauseAndResume(random.fork(`operator ${count}`), () => areFaultsOn));
  }
  async function afterFaults(count: number): Promise<void> {
    while (areFaultsOn && faults.length < count) await operator.rest(100);
  }
  for (const [index, paused] of pausedRuns.entries()) {
    const share = (index + 1) / (pausedRuns.length + 2);
    inBackground(afterFaults(share * plan.faults).then(() => resumeInVain(operator, world.ledger, paused)));
  }
  inBackground(routine.repair(world.ledger, () => jobsRunning > 1));

  await inflictFaults(
    { world, locks: new TargetLocks(), operator, inBackground },
    random.fork("faults"),
    plan.round,
    faults,
    () => {
      plan.onProgress?.(faults.length, watch.pauses);
      return isEnough();
    },
  );
  areFaultsOn = false;
  await world.fill();
  await world.proxy.duplicatesSent();
  const endedWorkers = world.workers.flatMap(({ ended }) => ended.map(({ name }) => name));
  for (const agent of world.soleAgents) inBackground(routine.runOneOf(agent, hasFinished));
  watch.progressAt = performance.now();
  // An attached run that has fallen silent ends by itself, and so does one that a repeated request has opened.
  while ((jobsRunning > 0 || watch.hasUnfinished) && !isStuck()) await setTimeout(100);
  if (jobsRunning > 0) troubles.push(`Once the faults had ended, no run saved a step for ${stallTimeoutMs / 1000} s.`);
  // Replicas that are stuck on their database could not give the record.
  if (jobsRunning > 0 || isAnyPauseLost()) {
    await world.postgres.restart();
    await Promise.all(world.replicas.map((slot) => slot.replace("SIGKILL")));
  }
  // Workers that stop in good order first report the ends of all their effects.
  await Promise.all(world.workers.map((slot) => slot.stop("SIGTERM")));

  const slots = [...world.replicas, ...world.workers];
  for (const { name, child, output } of slots.flatMap(({ crashed }) => crashed)) {
    troubles.push(
      `${name} ended by itself (${child.signalCode ?? `code ${child.exitCode}`}):\n${output().slice(-1500)}`,
    );
  }
  const { attempts, denials } = world.ledger;
  return {
    ...(await readRecord(world, watch, signal)),
    observations: operator.observations,
    deliveries: world.proxy.deliveries,
    freezes: world.replicas
      .flatMap(({ freezes }) => freezes)
      .map(({ frozen, from, to }) => ({ replicaUrl: frozen.url, from, to })),
    grants: world.proxy.grants,
    attempts,
    denials,
    endedWorkers,
    troubles,
    faults,
    hasPython: plan.python !== undefined,
    requests: world.proxy.tally,
    vouches: await countVouches(),
    output: slots
      .flatMap(({ ended, crashed, current }) => [...ended, ...crashed, ...(current ? [current] : [])])
      .map(({ name, output }) => `== ${name}\n${output()}`)
      .join("\n"),
  };
}

/** Reads the whole log again, and every run, straight from a replica. */
async function readRecord(world: World, watch: Watch, signal: AbortSignal) {
  const direct = { url: world.replicaUrls()[0] as string, token: world.token };
  const client = createClient(direct);
  // A hold on no run marks the end of the log.
  const marker = await client.pause({ agent: "nobody" });
  async function upToMarker(events: EventView[]): Promise<EventView[]> {
    const end = await waitFor("the end of the log", () => events.findLast(({ holdId }) => holdId === marker.id));
    return events.slice(0, events.indexOf(end));
  }
  const again: EventView[] = [];
  void followEvents(direct, signal, (event) => again.push(event));
  const events = await upToMarker(again);

  const runs: Run[] = [];
  for (const { type, runId } of events) if (type === "run.started") runs.push(await client.get(runId as string));
  return { events, streamed: await upToMarker(watch.events), runs, usageByAgent: await readUsage(client, runs) };
}

/** A job keeps the agents' sums. This waits until they reach the runs' own totals, or it is clear that they never will. */
async function readUsage(client: Client, runs: Run[]): Promise<UsageReport["items"]> {
  const roots = runs.filter(({ parentId }) => parentId === null);
  const deadline = performance.now() + USAGE_TIMEOUT_MS;
  for (;;) {
    const { total, items } = await client.usage({ by: "agent", limit: 200 });
    const isBehind = (["inputTokens", "calls", "effects", "errors"] as const).some(
      (figure) => total[figure] < roots.reduce((sum, { usage }) => sum + (usage?.[figure] ?? 0), 0),
    );
    if (!isBehind || performance.now() > deadline) return items;
    await setTimeout(100);
  }
}
