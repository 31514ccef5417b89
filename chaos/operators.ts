import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { type Client, PausepointError } from "pausepoint/sdk";
import { isTransient } from "@/sdk/src/http/transport";
import type { RunSummary, Scope } from "@/sdk/src/protocol";
import type { Random } from "./random";
import { type Input, now } from "./workload";
import type { Ledger } from "./world/ledger";

export interface StartedRun {
  input: Input;
  team: string;
  /** The ids of the messages that it was sent, in order. Each one's body is its place in that order. */
  messageIds: string[];
  killAsked: boolean;
}

export interface PlacedHold {
  scope: Scope;
  acknowledgedAt: number;
  releaseAskedAt: number;
}

/** A run as the API showed it. */
export interface Sighting extends Pick<RunSummary, "id" | "status" | "holdIds" | "overdue"> {
  /** When its open pause was requested, and when the operator asked, both on the wall clock. */
  pausingSince: number | undefined;
  askedOn: number;
  seenAt: number;
}

/** What the operators did and were told. */
export interface Diary {
  runs: Map<string, StartedRun>;
  holds: Map<string, PlacedHold>;
  sightings: Sighting[];
}

const TEAMS = ["red", "green", "blue"];
const PAGE = 100;

/** People at work. They reach the server through the faulty proxy, and repeat each command until it is answered. */
export class Operators {
  readonly diary: Diary = { runs: new Map(), holds: new Map(), sightings: [] };
  /** The parents that are not yet known to have finished. */
  readonly live = new Set<string>();

  constructor(
    private readonly client: Client,
    private readonly signal: AbortSignal,
  ) {}

  /** Starts a run, writes to it, now and then kills it, and starts the next when it has finished. */
  async keepOneRunGoing(random: Random, goesOn: () => boolean, hasFinished: (id: string) => boolean): Promise<void> {
    while (goesOn()) {
      const steps = random.between(2, 8);
      const some = (share: number) => [...Array(steps).keys()].filter(() => random.chance(share));
      const input = { steps, receivesAt: some(0.2), spawnsAt: some(0.1), padding: random.chance(0.1) ? 2000 : 30 };
      const run: StartedRun = { input, team: random.pick(TEAMS), messageIds: [], killAsked: random.chance(0.04) };
      const { id } = await this.insist((once) =>
        this.client.start("parent", input, { ...once, labels: { team: run.team } }),
      );
      this.diary.runs.set(id, run);
      this.live.add(id);
      for (const place of input.receivesAt.keys()) {
        await this.rest(random.between(0, 1500));
        run.messageIds.push((await this.insist((once) => this.client.send(id, place, once))).id);
      }
      if (run.killAsked) {
        await this.rest(random.between(0, 2000));
        await this.unlessTooLate((once) => this.client.kill(id, { ...once, reason: "Chaos" }));
      }
      while (!hasFinished(id)) await this.rest(50);
      this.live.delete(id);
    }
  }

  /** Starts a run that only one worker can take. A worker that no longer hears the server leaves it queued. */
  async callOn(agent: string, hasFinished: (id: string) => boolean): Promise<void> {
    const input = { steps: 0, receivesAt: [], spawnsAt: [], padding: 0 };
    const { id } = await this.insist((once) => this.client.start(agent, input, once));
    this.diary.runs.set(id, { input, team: "", messageIds: [], killAsked: false });
    while (!hasFinished(id)) await this.rest(50);
  }

  /** Places a hold, watches the fleet for a moment, and releases it. */
  async pauseAndResume(random: Random, goesOn: () => boolean): Promise<void> {
    while (goesOn()) {
      await this.rest(random.between(200, 1400));
      const scope = this.someScope(random);
      const { id } = await this.insist((once) => this.client.pause(scope, once));
      const acknowledgedAt = now();
      for (let looks = random.between(0, 3); looks > 0; looks--) {
        await this.rest(random.between(0, 250));
        await this.look(random.chance(0.7) ? "paused" : "pausing");
        await this.rest(random.between(0, 150));
      }
      this.diary.holds.set(id, { scope, acknowledgedAt, releaseAskedAt: now() });
      const ramp = random.chance(0.1) ? { runsPerSecond: 100 } : {};
      let hold = await this.insist((once) => this.client.resume(id, { ...once, ...ramp }));
      while (hold.releasedAt === null) {
        await this.rest(200);
        hold = await this.insist((once) => this.client.hold(id, once));
      }
    }
  }

  /** Does what only a person may: says whether a plain effect happened, and retries a resume that failed. */
  async repair(ledger: Ledger, goesOn: () => boolean): Promise<void> {
    while (goesOn()) {
      await this.rest(300);
      const repairs = (await this.look("blocked")).map(async ({ id, blockers }) => {
        if (blockers.some(({ code }) => code === "resume_failed")) {
          await this.unlessTooLate((once) => this.client.retry(id, { ...once, reason: "Chaos" }));
        }
        const { items } = await this.insist((once) => this.client.effects(id, { ...once, limit: PAGE }));
        for (const effect of items.filter(({ status, key }) => status === "unknown" && key === "plain")) {
          const verdict = { ...ledger.investigate(effect.idempotencyKey), attempts: effect.attempts };
          await this.unlessTooLate((once) => this.client.resolve(id, effect.id, { ...once, ...verdict }));
        }
      });
      await Promise.all(repairs);
    }
  }

  private someScope(random: Random): Scope {
    const runIds = random.shuffle([...this.live]).slice(0, random.between(1, 8));
    const team = { labels: { team: random.pick(TEAMS) } };
    const named = runIds.length > 0 ? { runIds } : team;
    return random.pick<Scope>([{ all: true }, { agent: random.pick(["parent", "child"]) }, team, team, named]);
  }

  private async look(status: RunSummary["status"]): Promise<RunSummary[]> {
    const askedOn = Date.now();
    const { items } = await this.insist((once) => this.client.list({ ...once, status, limit: PAGE }));
    for (const { id, status, holdIds, overdue, pause } of items) {
      const pausingSince = pause?.stoppedAt === null ? Date.parse(pause.requestedAt) : undefined;
      this.diary.sightings.push({ id, status, holdIds, overdue, pausingSince, askedOn, seenAt: now() });
    }
    return items;
  }

  private rest(ms: number): Promise<void> {
    return setTimeout(ms, undefined, { signal: this.signal });
  }

  private async insist<Answer>(ask: Ask<Answer>): Promise<Answer> {
    const once = { idempotencyKey: randomUUID(), signal: this.signal };
    for (;;) {
      try {
        return await ask(once);
      } catch (error) {
        if (this.signal.aborted || !isTransient(error)) throw error;
      }
    }
  }

  private async unlessTooLate(ask: Ask<unknown>): Promise<void> {
    await this.insist(ask).catch((error) => {
      if (!(error instanceof PausepointError && error.status === 409)) throw error;
    });
  }
}

type Ask<Answer> = (once: { idempotencyKey: string; signal: AbortSignal }) => Promise<Answer>;
