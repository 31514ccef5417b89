import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { type Client, createClient, PausepointError } from "pausepoint/sdk";
import type { Trust } from "@/lib/contract/assurance/trust";
import { Api } from "@/sdk/src/client/api";
import { isTransient, Transport } from "@/sdk/src/http/transport";
import type { Hold, RunSummary, Scope } from "@/sdk/src/protocol";
import type { Observations, PlacedHold, Reading } from "../shared/observations";
import { now } from "../shared/workload";

export const PAGE = 100;

type Ask<Answer> = (once: { idempotencyKey: string; signal: AbortSignal }) => Promise<Answer>;

/**
 * Acts as an operator through the API. It repeats each request until it is answered, and records what it was told in
 * `observations`.
 */
export class Operator {
  readonly observations: Observations = { runs: new Map(), holds: new Map(), sightings: [], verdicts: [], probes: [] };
  readonly client: Client;
  /** For the routes that the client has no method for. */
  readonly api: Api;

  constructor(
    readonly server: { url: string; token: string },
    readonly signal: AbortSignal,
    private readonly lastEventId: () => number,
  ) {
    this.client = createClient(server);
    this.api = new Api(new Transport(server));
  }

  /** Gives the hold's id. `earlier` is a request for it that went straight to a replica. */
  async hold(scope: Scope, earlier?: { idempotencyKey: string; askedOn: number }): Promise<string> {
    const idempotencyKey = earlier?.idempotencyKey ?? randomUUID();
    const [hold, reading] = await this.read((once) => this.client.pause(scope, { ...once, idempotencyKey }));
    const askedOn = earlier?.askedOn ?? reading.askedOn;
    this.noteNewHold({ ...hold, scope }, earlier ? null : idempotencyKey, { ...reading, askedOn });
    return hold.id;
  }

  /** Takes on a hold that a rule has placed. From this reading on, it is checked like one of the operators' own. */
  async adoptHold(id: string): Promise<PlacedHold> {
    const [hold, reading] = await this.read((once) => this.client.hold(id, once));
    // Nobody asked for it, so it may have taken effect at any earlier time.
    return this.noteNewHold(hold, null, { ...reading, askedOn: 0 });
  }

  async release(id: string, ramp: { runsPerSecond?: number } = {}): Promise<void> {
    Object.assign(this.observations.holds.get(id) ?? {}, { releaseAskedAt: now() });
    let hold = await this.retrying((once) => this.client.resume(id, { ...once, ...ramp }));
    while (hold.releasedAt === null) {
      await this.rest(200);
      hold = await this.retrying((once) => this.client.hold(id, once));
    }
  }

  async lookAtHold(id: string): Promise<Hold> {
    const [hold, reading] = await this.read((once) => this.client.hold(id, once));
    this.noteHold(hold, reading);
    return hold;
  }

  async lookAtRuns(status: RunSummary["status"]): Promise<RunSummary[]> {
    const [{ items }, reading] = await this.read((once) => this.client.list({ ...once, status, limit: PAGE }));
    for (const run of items) this.noteRun(run, reading);
    return items;
  }

  async lookAtRun(id: string): Promise<RunSummary> {
    const [run, reading] = await this.read((once) => this.client.get(id, once));
    this.noteRun(run, reading);
    return run;
  }

  /** Looks at the run again and again, and gives it as soon as it is as wanted. */
  async watchRun(id: string, isAsWanted: (run: RunSummary) => unknown): Promise<RunSummary> {
    for (;;) {
      const run = await this.lookAtRun(id);
      if (isAsWanted(run)) return run;
      await this.rest(250);
    }
  }

  async lookAtTrust(): Promise<void> {
    const [{ items }, reading] = await this.read((once) => this.api.get<Trust>("/trust", once));
    for (const { agent, verdict } of items) this.observations.verdicts.push({ agent, verdict, ...reading });
  }

  rest(ms: number): Promise<void> {
    return setTimeout(ms, undefined, { signal: this.signal });
  }

  async retrying<Answer>(ask: Ask<Answer>): Promise<Answer> {
    const once = { idempotencyKey: randomUUID(), signal: this.signal };
    for (;;) {
      try {
        return await ask(once);
      } catch (error) {
        if (this.signal.aborted || !isTransient(error)) throw error;
      }
    }
  }

  async ignoringConflict(ask: Ask<unknown>): Promise<void> {
    await this.retrying(ask).catch((error) => {
      if (!(error instanceof PausepointError && error.status === 409)) throw error;
    });
  }

  private async read<Answer>(ask: Ask<Answer>): Promise<[Answer, Reading]> {
    const before = { askedOn: Date.now(), afterEventId: this.lastEventId() };
    const answer = await this.retrying(ask);
    return [answer, { ...before, seenOn: Date.now(), seenAt: now() }];
  }

  private noteRun({ id, status, holdIds, overdue, doubts, pause }: RunSummary, reading: Reading): void {
    const pausingSince = pause?.stoppedAt === null ? Date.parse(pause.requestedAt) : undefined;
    const isClean = pause?.clean === true;
    this.observations.sightings.push({ id, status, holdIds, overdue, doubts, pausingSince, isClean, ...reading });
  }

  private noteNewHold(hold: Hold, idempotencyKey: string | null, reading: Reading): PlacedHold {
    const times = { acknowledgedAt: reading.seenAt, releaseAskedAt: Number.POSITIVE_INFINITY };
    const placed = { scope: hold.scope, idempotencyKey, ...times, sightings: [] };
    this.observations.holds.set(hold.id, placed);
    this.noteHold(hold, reading);
    return placed;
  }

  private noteHold({ id, requestedAt, createdAt, stoppedAt, inDoubt }: Hold, reading: Reading): void {
    this.observations.holds.get(id)?.sightings.push({ requestedAt, createdAt, stoppedAt, inDoubt, ...reading });
  }
}
