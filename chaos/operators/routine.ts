import type { Scope } from "@/sdk/src/protocol";
import type { StartedRun } from "../shared/observations";
import type { Random } from "../shared/random";
import {
  ATTACHED_AGENT,
  childless,
  effectKinds,
  type Input,
  kindOf,
  PAYMENT,
  type Payment,
  type Style,
  TEAMS,
} from "../shared/workload";
import type { Ledger } from "../world/ledger";
import { AttachedAgent } from "./attached";
import { type Operator, PAGE } from "./operator";

const CHILD_STEPS = 2;
const USUAL_HOLD_MS = 1000;

/** `generations` counts the run's own, so 3 may have grandchildren. */
function someInput(random: Random, styles: Style[], steps: number, generations: number): Input {
  const some = (share: number) => [...Array(steps).keys()].filter(() => random.chance(share));
  const payments = some(0.25).map(
    (step): Payment => ({
      step,
      kind: random.pick(effectKinds),
      onError: random.pick(["repeat", step + 1 < steps ? "repeat-later" : "repeat", "move-on"]),
    }),
  );
  const input = { steps, receivesAt: [], spawnsAt: [], payments, padding: 1 };
  if (generations === 1) return input;
  const child = someInput(random, styles, CHILD_STEPS, generations - 1);
  return { ...input, spawnsAt: some(0.15), child, childAgent: random.pick(styles).child };
}

/** The operators' ordinary work, which goes on whatever the faults. */
export class Routine {
  /** The parents that are not yet known to have finished. */
  private readonly live = new Set<string>();

  constructor(
    private readonly operator: Operator,
    private readonly styles: Style[],
  ) {}

  /** Starts a run, writes to it, now and then kills it, and starts the next when it has finished. */
  async keepOneRunGoing(random: Random, goesOn: () => boolean, hasFinished: (id: string) => boolean): Promise<void> {
    const { operator } = this;
    const { client } = operator;
    while (goesOn()) {
      const steps = random.between(2, 8);
      const input = {
        ...someInput(random, this.styles, steps, 3),
        receivesAt: [...Array(steps).keys()].filter(() => random.chance(0.2)),
        padding: random.chance(0.1) ? 2000 : 30,
      };
      const run: StartedRun = { input, team: random.pick(TEAMS), messageIds: [], killAsked: random.chance(0.04) };
      const { parent } = random.pick(this.styles);
      const { id } = await operator.retrying((once) =>
        client.start(parent, input, { ...once, labels: { team: run.team } }),
      );
      operator.observations.runs.set(id, run);
      this.live.add(id);
      for (const place of input.receivesAt.keys()) {
        await operator.rest(random.between(0, 1500));
        run.messageIds.push((await operator.retrying((once) => client.send(id, place, once))).id);
      }
      if (run.killAsked) {
        await operator.rest(random.between(0, 2000));
        await operator.ignoringConflict((once) => client.kill(id, { ...once, reason: "Chaos" }));
      }
      while (!hasFinished(id)) await operator.rest(50);
      this.live.delete(id);
    }
  }

  /** Keeps one run going that is nearly always in a call. */
  async keepOnePondering(random: Random, goesOn: () => boolean, hasFinished: (id: string) => boolean): Promise<void> {
    const input: Input = { steps: 2, receivesAt: [], spawnsAt: [], payments: [], padding: 1, ponders: true };
    while (goesOn()) await this.runToEnd(random.pick(this.styles).parent, input, random.pick(TEAMS), hasFinished);
  }

  async keepOneAttached(random: Random, ledger: Ledger, goesOn: () => boolean): Promise<void> {
    while (goesOn()) await new AttachedAgent(this.operator, ledger, random, random.pick(TEAMS)).work(goesOn);
  }

  /** Runs a parent whose child is in the next style, for each style, so that no seed leaves out either direction. */
  async runMixedFamilies(hasFinished: (id: string) => boolean): Promise<void> {
    const styles = [...new Set(this.styles)];
    const families = styles.map(({ parent }, index) => {
      const childAgent = styles[(index + 1) % styles.length]?.child;
      return this.runToEnd(parent, { ...childless, spawnsAt: [0], child: childless, childAgent }, "none", hasFinished);
    });
    await Promise.all(families);
  }

  /** Starts a run that only one worker can take. A worker that no longer hears the server leaves it queued. */
  runOneOf(agent: string, hasFinished: (id: string) => boolean): Promise<void> {
    const input: Input = { steps: 0, receivesAt: [], spawnsAt: [], payments: [], padding: 0 };
    return this.runToEnd(agent, input, "none", hasFinished);
  }

  private async runToEnd(
    agent: string,
    input: Input,
    team: string,
    hasFinished: (id: string) => boolean,
  ): Promise<void> {
    const { operator } = this;
    const { id } = await operator.retrying((once) =>
      operator.client.start(agent, input, { ...once, labels: { team } }),
    );
    operator.observations.runs.set(id, { input, team, messageIds: [], killAsked: false });
    while (!hasFinished(id)) await operator.rest(50);
  }

  /** Places a hold, watches the fleet for a moment, and releases it. */
  async pauseAndResume(random: Random, goesOn: () => boolean): Promise<void> {
    const { operator } = this;
    let heldMs = 0;
    while (goesOn()) {
      // Where requests are slow, holds last long, and would leave the runs no time to work.
      await operator.rest(random.between(200, 1400) + Math.max(0, heldMs - USUAL_HOLD_MS));
      const startedAt = performance.now();
      const scope = this.someScope(random);
      const id = await operator.hold(scope);
      if ("effect" in scope) await this.waitForStop(id);
      const looks = random.between(0, 3);
      for (let look = 0; look < looks; look++) {
        await operator.rest(random.between(0, 250));
        await operator.lookAtRuns(random.chance(0.7) ? "paused" : "pausing");
        await operator.rest(random.between(0, 150));
      }
      if (looks > 0) await operator.lookAtHold(id);
      await operator.release(id, random.chance(0.1) ? { runsPerSecond: 100 } : {});
      heldMs = performance.now() - startedAt;
    }
  }

  /** Does what only a person may: says whether a plain effect happened, and retries a resume that failed. */
  async repair(ledger: Ledger, goesOn: () => boolean): Promise<void> {
    const { operator } = this;
    const { client } = operator;
    while (goesOn()) {
      await operator.rest(300);
      const repairs = (await operator.lookAtRuns("blocked")).map(async ({ id, blockers }) => {
        if (blockers.some(({ code }) => code === "resume_failed")) {
          await operator.ignoringConflict((once) => client.retry(id, { ...once, reason: "Chaos" }));
        }
        const { items } = await operator.retrying((once) => client.effects(id, { ...once, limit: PAGE }));
        for (const effect of items.filter(({ status, key }) => status === "unknown" && kindOf(key) === "plain")) {
          const verdict = { ...ledger.investigate(effect.idempotencyKey), attempts: effect.attempts };
          await operator.ignoringConflict((once) => client.resolve(id, effect.id, { ...once, ...verdict }));
        }
      });
      await Promise.all(repairs);
    }
  }

  /** A hold that says it has stopped can only be proved wrong while it goes on standing. */
  private async waitForStop(holdId: string): Promise<void> {
    const deadline = performance.now() + USUAL_HOLD_MS;
    for (let hasStopped = false; !hasStopped && performance.now() < deadline; await this.operator.rest(150))
      hasStopped = (await this.operator.lookAtHold(holdId)).stoppedAt !== null;
  }

  private someScope(random: Random): Scope {
    const runIds = random.shuffle([...this.live]).slice(0, random.between(1, 8));
    const team = { labels: { team: random.pick(TEAMS) } };
    const named = runIds.length > 0 ? { runIds } : team;
    const { parent, child } = random.pick(this.styles);
    return random.pick<Scope>([
      { all: true },
      { agent: random.pick([parent, child, ATTACHED_AGENT]) },
      team,
      team,
      named,
      { effect: PAYMENT },
      { effect: PAYMENT, ...random.pick([team, { agent: child }]) },
    ]);
  }
}
