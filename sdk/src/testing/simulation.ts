import type { Agent } from "../agent/types.ts";
import { Execution } from "../execution/execution.ts";
import { runLeaseTask } from "../execution/lease-functions.ts";
import type { Encoded, Item, Note } from "../protocol/index.ts";
import { messageOf } from "../support/text.ts";
import { delay, now } from "../support/time.ts";
import { MemoryLink } from "./memory-link.ts";
import { MemoryRun } from "./memory-run.ts";
import { stableId } from "./memory-step.ts";
import { type Disturbance, describeMoment, disturbancesAt, type Point } from "./points.ts";
import { SkippingClock } from "./skipping-clock.ts";

export interface Scenario {
  /**
   * Gives the agent under test, followed by the agents that it spawns. Called once for each simulated worker process.
   */
  loadAgents(): Promise<Agent[]>;
  input: Encoded;
  messages: Encoded[];
  ignoreHosts: readonly string[];
  timeoutMs: number;
}

export interface Plan {
  point: Point;
  disturbance: Disturbance;
}

/** How long every run may wait, with no timer set, before the trial counts as stuck. Untracked code may yet go on. */
const STUCK_MS = 2000;

/** One trial: a run and its descendants, from start to end, through the worker's own execution code. */
export class Simulation {
  readonly points: Point[] = [];
  /** Where the plan's disturbance came. It may differ from the plan's point when branches race. */
  disturbedAt: Point | undefined;
  /** Why the trial could not go on, other than through a run's own end. */
  problem: string | undefined;
  readonly #scenario: Scenario;
  readonly #plan: Plan | undefined;
  readonly #clock = new SkippingClock();
  readonly #links: MemoryLink[] = [];
  readonly #executions = new Map<MemoryRun, Execution>();
  readonly #started = new Set<MemoryRun>();
  readonly #active = new Set<MemoryRun>();
  readonly #pointsSeen = new Map<MemoryRun, number>();
  #over = false;

  constructor(scenario: Scenario, plan?: Plan) {
    this.#scenario = scenario;
    this.#plan = plan;
  }

  get notes(): Note[] {
    return this.#links.flatMap(({ notes }) => notes);
  }

  async run(): Promise<MemoryRun> {
    const { loadAgents, input, messages, timeoutMs } = this.#scenario;
    const agents = await loadAgents();
    const root = new MemoryRun(stableId("run"), agents[0]?.name ?? "", input, this.#clock);
    root.isScripted = true;
    for (const body of messages) root.post(body);
    const deadline = now() + timeoutMs;
    do {
      for (const run of root.family()) if (!this.#started.has(run)) void this.#runToEnd(run, agents);
      await delay(1);
      this.#skipIfIdle();
      if (now() > deadline) this.problem ??= `it had not finished after ${timeoutMs} ms (see timeoutMs)`;
    } while (!this.problem && this.#shouldContinue(root.family()));
    this.#over = true;
    for (const execution of this.#executions.values()) execution.revoke("killed");
    return root;
  }

  #shouldContinue(runs: MemoryRun[]): boolean {
    if (runs.some(({ ending }) => ending?.status === "blocked")) return false;
    return this.#active.size > 0 || runs.some((run) => !this.#started.has(run));
  }

  #skipIfIdle(): void {
    const idleMs = [...this.#active].map((run) => this.#executions.get(run)?.idleness?.forMs ?? -1);
    if (idleMs.length === 0 || idleMs.includes(-1) || this.#clock.skip()) return;
    if (idleMs.every((ms) => ms > STUCK_MS)) this.problem ??= "it waits for a message that never comes (see messages)";
  }

  /** Executes one run, again after each pause, crash or retry, until it has ended. */
  async #runToEnd(run: MemoryRun, first: Agent[]): Promise<void> {
    this.#started.add(run);
    this.#active.add(run);
    try {
      let agents = first;
      while (!run.ending && !this.#over) {
        const agent = agents.find(({ name }) => name === run.agent);
        if (!agent) throw new Error(`it spawns "${run.agent}", which is not among the children`);
        const crashed = await this.#execute(run, agent);
        if (run.ending || run.held) await keepLeases(run, agent);
        if (crashed || run.held) agents = await this.#scenario.loadAgents();
        run.held = false;
      }
      for (const [parent, execution] of this.#executions) if (parent.children.includes(run)) execution.poke();
    } catch (error) {
      this.problem ??= messageOf(error);
    }
    this.#active.delete(run);
  }

  /** Carries out one execution of the run. Returns true if it ended in a simulated crash. */
  async #execute(run: MemoryRun, agent: Agent): Promise<boolean> {
    let disturbance: Disturbance | undefined;
    const crash = () => {
      link.cut();
      execution.revoke("lost");
    };
    const link = new MemoryLink(run, {
      before: (item) => {
        disturbance = this.#recordPoint(run, item);
        if (disturbance === "crash") crash();
        if (disturbance !== "pause") return;
        run.held = true;
        execution.signal("pause");
      },
      after: () => disturbance === "crash_once_stored" && crash(),
    });
    const workerEnv = {
      agents: new Map([[agent.name, withoutCleanUpAfterCrash(agent, link)]]),
      ignoreHosts: this.#scenario.ignoreHosts,
      clock: this.#clock,
      report: (error: Error) => {
        this.problem ??= error.message;
      },
    };
    run.step.resolveAsOperator();
    const assignment = run.assign(agent);
    const execution = new Execution(assignment, workerEnv, link, async () => assignment);
    this.#links.push(link);
    this.#executions.set(run, execution);
    await execution.ended;
    this.#executions.delete(run);
    return link.isCut;
  }

  /** Records the point, and gives the disturbance that is planned for it. */
  #recordPoint(run: MemoryRun, item: Item): Disturbance | undefined {
    const moment = describeMoment(item);
    if (moment === undefined) return undefined;
    const ordinal = this.#pointsSeen.get(run) ?? 0;
    this.#pointsSeen.set(run, ordinal + 1);
    const where = `${moment} in step ${run.step.number} of ${run.agent}`;
    const point = { runId: run.id, ordinal, disturbances: disturbancesAt(item), where };
    this.points.push(point);
    if (this.#plan?.point.runId !== run.id || this.#plan.point.ordinal !== ordinal) return undefined;
    this.disturbedAt = point;
    return this.#plan.disturbance;
  }
}

/**
 * A crash is simulated by revoking the execution, which would still call its `onStop` functions. A dead process cannot,
 * so this disables them.
 */
function withoutCleanUpAfterCrash(agent: Agent, link: MemoryLink): Agent {
  return {
    ...agent,
    step: (state, ctx) => agent.step(state, { ...ctx, onStop: (fn) => ctx.onStop(() => link.isCut || fn()) }),
  };
}

/** Renews or releases the leases of a run that is paused or has ended, as the server would have a worker do. */
async function keepLeases(run: MemoryRun, agent: Agent): Promise<void> {
  for (const lease of run.leases.values()) {
    if (lease.status === "suspended") continue;
    const action = run.ending || lease.onPause === "release" ? "release" : "renew";
    let failure: unknown = "the other system refused";
    const task = { runId: run.id, agent: agent.name, taskId: "task", action, lease } as const;
    const { result, value } = await runLeaseTask(agent, task, (error) => {
      failure = error;
    });
    if (result !== "done") throw new Error(`it could not ${action} the lease "${lease.name}": ${messageOf(failure)}`);
    lease.value = value ?? lease.value;
    if (action === "release") lease.status = "suspended";
  }
}
