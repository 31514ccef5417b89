/**
 * Every change to a run or a hold goes through this file. A change locks some runs, which gives it a _draft_ of each in
 * memory. It applies the domain's pure functions to the drafts. Then `flush` settles them, and writes every changed row,
 * event and signal in one statement.
 *
 * The _hold lock_ is one advisory lock for the whole database, whatever the project. A transaction that may admit an effect, start a run or
 * give one to a worker takes it shared, locks its runs, and reads the holds only after that. A hold is placed with the
 * hold lock taken exclusively, or else with all its runs locked. So every admission either commits before a hold does,
 * or sees that hold.
 *
 * To prevent deadlocks, locks are taken in this order: an idempotency key, the hold lock, a worker, runs by id, their
 * families' meters, the windows of shared limits, and inside COMMIT the audit chain. A hold's row is locked before its runs by some changes and after them by others. If two
 * of those meet, the database ends one, and it runs again.
 */
import { type SQL, sql } from "drizzle-orm";
import { insertInto, writeTogether } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { HOLD_LOCK } from "@/db/hold-lock";
import { enterProject } from "@/db/project-schemas";
import { events, workerSignals } from "@/db/schema";
import type { EventBody, NewEvent } from "@/lib/contract/engine/events";
import type { Watch } from "@/lib/domain/engine/rules/watch";
import type { RunChanges, RunDraft } from "@/lib/domain/engine/run/draft";
import { settleAll } from "@/lib/domain/engine/run/settle";
import { withIds } from "@/lib/services/engine/queries/filters";
import { auditWrite } from "@/lib/services/shared/audit";
import { type Command, onceWithReceipt, type Receipt } from "@/lib/services/shared/command";
import type { Caller, Services, WakeTopic } from "@/lib/services/shared/context";
import type { ActorRef, WorkerMessage } from "@/sdk/src/protocol";
import { loadWatch, type Use, watchWrites } from "./load-watch";
import { type LockOptions, lockRuns } from "./lock-runs";
import { writesOf } from "./write-changes";

/**
 * `none` is for work that admits no effect, gives no run to a worker, and neither creates a run nor revives one. If it
 * overlooks a hold that commits meanwhile, its runs are left unmarked, and the hold's sync finds them.
 */
export type HoldLockMode = "none" | "shared" | "exclusive";

/**
 * The statement does two more things. It takes a transaction id before the transaction takes any event id, which
 * readers of the log rely on (see events/gaps.ts). And it discourages table scans: the statements that follow find
 * their rows by key, so a plan that was cached while a table was small stays good when it has grown.
 */
function takeHoldLock(mode: HoldLockMode): SQL {
  const locks = {
    none: "null",
    shared: `pg_advisory_xact_lock_shared(${HOLD_LOCK})`,
    exclusive: `pg_advisory_xact_lock(${HOLD_LOCK})`,
  };
  const planning = "set_config('enable_seqscan', 'off', true), set_config('plan_cache_mode', 'auto', true)";
  return sql.raw(`select ${locks[mode]}, pg_current_xact_id(), ${planning}`);
}

type Signal = RunChanges["signals"][number];

export class UnitOfWork {
  private readonly locked: RunDraft[] = [];
  private readonly created: RunDraft[] = [];
  private readonly events: NewEvent[] = [];
  private readonly signals: Signal[] = [];
  private readonly writes: SQL[] = [];
  private readonly inOthers: UnitOfWork[] = [];
  private watched: { watch: Watch; at: number } | undefined;
  readonly topics = new Set<WakeTopic>();
  /** Set if the work only adds to streams. Pages and jobs then have no reason to look again. */
  onlyStreams = false;

  constructor(
    readonly services: Services,
    readonly tx: Executor,
  ) {}

  /** The runs are settled and written when the work returns. Those that an earlier call gave are left out. */
  async lockRuns(where: SQL, options?: LockOptions): Promise<RunDraft[]> {
    const isNew = sql`${where} and not ${withIds(this.locked.map(({ run }) => run.id))}`;
    const drafts = await lockRuns(this.tx, this.locked.length > 0 ? isNew : where, options);
    for (const draft of drafts) this.locked.push(draft);
    return drafts;
  }

  /**
   * Call it once, before admitting an effect of these locked runs or ending an operation. It puts them under the
   * operators' rules, and what those count is written with the runs.
   */
  async watch(uses: Use[]): Promise<void> {
    const [first] = uses;
    if (!first) return;
    const watch = await loadWatch(this.services, this.tx, uses);
    for (const { draft } of uses) draft.watch = watch;
    this.watched = { watch, at: first.draft.now };
  }

  /** The trips that have held an effect in this work. */
  get holdingTripIds(): Iterable<string> {
    return this.watched?.watch.holdingIds ?? [];
  }

  addRun(draft: RunDraft): void {
    this.created.push(draft);
  }

  /** For an event that is not about one run. */
  record(event: EventBody, context: { at: number; actor?: ActorRef; holdId?: string }): void {
    this.events.push({
      ...event,
      at: context.at,
      runId: null,
      holdId: context.holdId ?? null,
      actor: context.actor ?? null,
    });
  }

  /** Adds a write to the one statement that ends the work. */
  write(statement: SQL): void {
    this.writes.push(statement);
  }

  signal(workerId: string, message: WorkerMessage): void {
    this.signals.push({ workerId, message });
  }

  /**
   * Runs `work` in every other project, in this same transaction, and writes what it did there. It needs the hold lock
   * exclusively, which also keeps a project from being created meanwhile.
   */
  async inOtherProjects<Result>(work: Work<Result>): Promise<Result[]> {
    const { project, projects } = this.services;
    const results: Result[] = [];
    for (const other of await projects.list(this.tx)) {
      if (other.project === project) continue;
      await enterProject(this.tx, other.project);
      const unit = new UnitOfWork(other, this.tx);
      results.push(await work(unit));
      await unit.flush();
      this.inOthers.push(unit);
    }
    await enterProject(this.tx, project);
    return results;
  }

  /** The other projects in which something has been recorded. */
  get changedProjects(): string[] {
    return [
      ...new Set(this.inOthers.flatMap(({ services, topics }) => (topics.has("events") ? services.project : []))),
    ];
  }

  /** Call it after the commit. */
  wake(): void {
    for (const { services, topics } of [this, ...this.inOthers]) services.wake([...topics]);
  }

  async flush(receipt: SQL[] = []): Promise<void> {
    const created = [...this.created, ...this.locked.flatMap(({ changes }) => changes.children)];
    const drafts = [...this.locked, ...created];
    settleAll(drafts);
    this.services.hooks.runsSettled(this.services, this.locked);
    const watched = this.watched && watchWrites(this.watched.watch, this.watched.at);
    if (this.watched?.watch.trips.some(({ pending }) => pending)) this.topics.add("holds");
    const allEvents = [...this.events, ...(watched?.events ?? []), ...drafts.flatMap(({ changes }) => changes.events)];
    if ((drafts.length > 0 && !this.onlyStreams) || allEvents.length > 0) this.topics.add("events");
    if (drafts.some(({ changes }) => changes.streamParts.length > 0)) this.topics.add("streams");
    if (this.signals.length > 0 || drafts.some(concernsWorkers)) this.topics.add("workers");
    if (drafts.some(needsFollowUp)) this.topics.add("runs");
    await writeTogether(this.tx, [
      ...writesOf(this.locked, created),
      insertInto(workerSignals, byWorker([...drafts.flatMap(signalsOf), ...this.signals])),
      insertInto(events, allEvents),
      ...(watched?.writes ?? []),
      ...this.writes,
      ...receipt,
    ]);
  }
}

/**
 * A worker's report that a run has stopped can be the first transaction to see the hold. It begins the pause and ends
 * it at once, so the signal that beginning a pause makes is dropped.
 */
function signalsOf({ run, changes }: RunDraft): Signal[] {
  return changes.signals.filter(({ message }) => message.type !== "pause" || run.workerId !== null);
}

function byWorker(signals: Signal[]): { workerId: string; messages: WorkerMessage[] }[] {
  const messagesOf = new Map<string, WorkerMessage[]>(signals.map(({ workerId }) => [workerId, []]));
  for (const { workerId, message } of signals) messagesOf.get(workerId)?.push(message);
  return [...messagesOf].map(([workerId, messages]) => ({ workerId, messages }));
}

function concernsWorkers({ run, before, changes }: RunDraft): boolean {
  const freedSlot = before.workerId !== null && run.workerId === null;
  return changes.signals.length > 0 || freedSlot || (run.readyAt !== null && run.readyAt !== before.readyAt);
}

function needsFollowUp({ changes, leases, now }: RunDraft): boolean {
  return changes.nudges.size > 0 || leases.some(({ dueAt }) => dueAt !== null && dueAt <= now);
}

type Work<Result> = (unit: UnitOfWork) => Promise<Result>;

async function inUnit<Result>(
  services: Services,
  mode: HoldLockMode,
  work: Work<Result>,
  around: (tx: Executor, underLock: (receipt?: Receipt<Result>) => Promise<Result>) => Promise<Result>,
): Promise<Result> {
  const { result, unit } = await services.db.transaction(async (tx) => {
    const unit = new UnitOfWork(services, tx);
    const result = await around(tx, async (receipt) => {
      await tx.execute(takeHoldLock(mode));
      const value = await work(unit);
      await unit.flush(receipt?.(value));
      return value;
    });
    return { result, unit };
  });
  unit.wake();
  return result;
}

/** `work` may run again after a deadlock. */
export async function transact<Result>(services: Services, mode: HoldLockMode, work: Work<Result>): Promise<Result> {
  if (!services.isUrgent) await services.traffic.giveWayToPresses();
  return inUnit(services, mode, work, (_tx, underLock) => underLock());
}

/** Like `transact`, but once for each idempotency key, and on the audit trail of each project that it changes. */
export function transactCommand<Result>(
  caller: Caller,
  mode: HoldLockMode,
  command: Command,
  work: Work<Result>,
): Promise<Result> {
  async function onEveryTrail(unit: UnitOfWork): Promise<Result> {
    const result = await work(unit);
    for (const project of unit.changedProjects) unit.write(auditWrite(caller.actor, { ...command, project }, result));
    return result;
  }
  return inUnit(caller, mode, onEveryTrail, (tx, underLock) => onceWithReceipt(caller, tx, command, underLock));
}
