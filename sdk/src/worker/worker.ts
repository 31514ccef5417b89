import { randomUUID } from "node:crypto";
import { declare } from "../agent/declaration.ts";
import type { LoadAssignment } from "../execution/execution.ts";
import { runLeaseTask } from "../execution/lease-functions.ts";
import { outsideRuns } from "../execution/scope.ts";
import { Transport } from "../http/transport.ts";
import {
  type BatchAnswer,
  type LeaseTask,
  PROTOCOL_VERSION,
  type Registration,
  type RunRef,
  type WorkerMessage,
} from "../protocol/index.ts";
import { checkDuration } from "../support/checks.ts";
import { PausepointError } from "../support/errors.ts";
import { messageOf } from "../support/text.ts";
import { now, realClock, within } from "../support/time.ts";
import { outsideTraces } from "../tracing/context.ts";
import { flushSpans } from "../tracing/registry.ts";
import { DryResumes } from "./dry-resumes.ts";
import { Executions } from "./executions.ts";
import { type WorkerOptions, type WorkerSettings, workerSettings } from "./options.ts";
import { Outbox } from "./outbox.ts";
import { fetchAssignment } from "./requests.ts";
import { Session } from "./session.ts";

export interface Worker {
  readonly id: string;
  /** Resolves once registered. From then on the worker reconnects for ever. */
  start(): Promise<void>;
  /** Lets steps end if they soon will, drains the rest, hands its runs back and leaves. Default time-out: 25 s. */
  stop(options?: { timeoutMs?: number }): Promise<void>;
}

const STOP_TIMEOUT_MS = 25_000;
/** How long a hand-over lets steps run on, in the hope that they reach a checkpoint. */
const STEP_GRACE_MS = 2000;
/** The part of a stop's time-out that is reserved for telling the server that the worker is leaving. */
const LEAVE_MS = 1000;
/**
 * The worker tries for at least this long even if the time-out has passed. Otherwise its runs would wait until the
 * server counts it as lost.
 */
const SHORTEST_LEAVE_MS = 250;

export function createWorker(options: WorkerOptions): Worker {
  const worker = new RunningWorker(workerSettings(options));
  return {
    id: worker.id,
    start: () => outsideRuns(() => outsideTraces(() => worker.start())),
    stop: async ({ timeoutMs = STOP_TIMEOUT_MS } = {}) => {
      checkDuration("timeoutMs", timeoutMs);
      await outsideRuns(() => worker.stop(timeoutMs));
    },
  };
}

class RunningWorker {
  readonly id = randomUUID();
  readonly #settings: WorkerSettings;
  readonly #transport: Transport;
  readonly #outbox: Outbox;
  readonly #executions: Executions;
  readonly #session: Session;
  readonly #dryResumes: DryResumes;
  readonly #leaseTasks = new Set<Promise<void>>();
  #accepting = true;
  #connected = false;
  #starting: Promise<void> | undefined;
  #stopping: Promise<void> | undefined;

  constructor(settings: WorkerSettings) {
    const { agents, ignoreHosts, concurrency, report } = settings;
    this.#settings = settings;
    this.#transport = new Transport(settings.target);
    this.#dryResumes = new DryResumes({ transport: this.#transport, workerId: this.id, report }, agents);
    this.#outbox = new Outbox(
      (body) => this.#transport.json<BatchAnswer>({ method: "POST", path: `/workers/${this.id}/batch`, body }),
      {
        runCount: () => this.#executions.count,
        isStopping: (ref) => this.#executions.get(ref)?.stopping ?? false,
        pause: (ref) => this.#executions.get(ref)?.signal("pause"),
        report,
      },
    );
    this.#executions = new Executions({
      workerEnv: { agents, ignoreHosts, clock: realClock, report },
      outbox: this.#outbox,
      concurrency,
      onAbandoned: () => this.#session.reconnect(),
    });
    this.#session = new Session(this.#transport, this.id, {
      registration: () => this.#registration(),
      accepting: () => this.#accepting,
      connected: () => {
        this.#connected = true;
        this.#outbox.resendNow();
        this.#executions.pokeAll();
      },
      message: (message) => this.#handle(message),
      report,
    });
  }

  async start(): Promise<void> {
    if (this.#stopping)
      throw new PausepointError("stopped", "A worker cannot start again once stopped. Create another.");
    this.#starting ??= this.#session.open().catch((error) => {
      this.#starting = undefined;
      this.#transport.close();
      throw error;
    });
    await this.#starting;
  }

  stop(timeoutMs: number): Promise<void> {
    this.#stopping ??= this.#stop(timeoutMs);
    return this.#stopping;
  }

  async #stop(timeoutMs: number): Promise<void> {
    const deadline = now() + timeoutMs;
    const leaveMs = Math.min(LEAVE_MS, timeoutMs / 4);
    if (this.#connected) await within(timeoutMs - leaveMs, this.#handOver(Math.min(STEP_GRACE_MS, timeoutMs / 4)));
    const left = this.#executions.refs().length;
    if (left > 0) this.#settings.report(`The stop timed out with ${left} run(s) not handed back. They count as lost.`);
    this.#session.close();
    this.#dryResumes.clear();
    this.#executions.abandon();
    await within(leaveMs / 2, this.#finishLeaseTasksAndNotes());
    this.#outbox.close();
    if (this.#connected) await this.#leave(Math.max(SHORTEST_LEAVE_MS, Math.min(LEAVE_MS, deadline - now())));
    this.#transport.close();
    await within(Math.max(SHORTEST_LEAVE_MS, deadline - now()), flushSpans()).catch((error) =>
      this.#settings.report(`The last spans were not exported: ${messageOf(error)}`),
    );
  }

  async #handOver(graceMs: number): Promise<void> {
    this.#accepting = false;
    // The heartbeat tells the server to assign no more runs. The second hand-over is for those that were already on
    // their way.
    await Promise.all([within(graceMs, this.#session.heartbeat()), this.#executions.handOver(graceMs)]);
    await this.#executions.handOver(0);
  }

  async #finishLeaseTasksAndNotes(): Promise<void> {
    await Promise.all(this.#leaseTasks);
    await this.#outbox.notesFlushed();
  }

  async #leave(timeoutMs: number): Promise<void> {
    const request = { method: "POST", path: `/workers/${this.id}/leave`, body: "{}" } as const;
    await within(timeoutMs, this.#transport.json(request)).catch(this.#settings.report);
  }

  #registration(): Registration {
    const { name, build, concurrency, agents } = this.#settings;
    return {
      protocol: PROTOCOL_VERSION,
      workerId: this.id,
      name,
      build,
      concurrency,
      accepting: this.#accepting,
      agents: [...agents.values()].map(declare),
      runs: this.#executions.refs(),
    };
  }

  #handle(message: WorkerMessage): void {
    switch (message.type) {
      case "assign":
        this.#begin(message.assignment, async () => message.assignment);
        break;
      case "fetch": {
        const server = { transport: this.#transport, workerId: this.id, report: this.#settings.report };
        this.#begin(message, (signal) => fetchAssignment(server, message, signal));
        break;
      }
      case "pause":
        this.#executions.get(message)?.signal("pause");
        break;
      case "poke":
        this.#executions.get(message)?.poke();
        break;
      case "revoke":
        this.#executions.revoke(message, message.reason);
        break;
      case "drain":
        // The server has stopped assigning, and may start again if the operator puts the worker back.
        void this.#executions.handOver(STEP_GRACE_MS);
        break;
      case "restore_checks":
        this.#dryResumes.add(message.checkIds);
        break;
      case "lease_task":
        this.#doLeaseTask(message.task);
        break;
    }
  }

  #begin(ref: RunRef, load: LoadAssignment): void {
    this.#executions.begin(ref, load);
    if (!this.#accepting) this.#executions.get(ref)?.signal("handover");
  }

  #doLeaseTask(task: LeaseTask): void {
    const { agents, report } = this.#settings;
    const problem = `Run ${task.runId}: could not ${task.action} the lease "${task.lease.name}"`;
    const onError = (cause: unknown) => report(new Error(`${problem}: ${messageOf(cause)}`, { cause }));
    const done = runLeaseTask(agents.get(task.agent), task, onError).then((note) => {
      this.#outbox.note(note);
      this.#leaseTasks.delete(done);
    });
    this.#leaseTasks.add(done);
  }
}
