/**
 * This folder holds the logic of one run. It does no I/O, and every change to a run goes the same way:
 *
 * 1. A service locks the run's row, and loads it into a `RunDraft` with its latest pause, its open operations, its
 *    leases and the standing holds.
 * 2. The service calls functions such as `applyItems`, `kill` or `assign`. They change the draft's records in memory, and
 *    list in `draft.changes` the rows to write, the events to record and the signals to send.
 * 3. `settle` works out all that follows from the new facts: whether a pause begins or stops, the run's blockers, its
 *    status and its next deadline. The other functions therefore record only what happened.
 * 4. The service writes the changes in the transaction that took the lock.
 */
import type { EventData, EventType, NewEvent } from "@/lib/contract/engine/events";
import type {
  CheckpointRecord,
  FailedResumeRecord,
  HoldMemberRecord,
  LeaseRecord,
  MessageRecord,
  OperationRecord,
  PauseRecord,
  RunRecord,
  StrayWriteRecord,
  World,
} from "@/lib/domain/engine/model/records";
import type { StreamPartRecord } from "@/lib/domain/engine/model/streams";
import { type Watch, watchWithoutRules } from "@/lib/domain/engine/rules/watch";
import type { ActorRef, AgentSettings, Delta, Encoded, RunStatus, WorkerMessage } from "@/sdk/src/protocol";
import { givesUpAttempt, retract } from "./stream";

/** What the domain has changed, for the service to write in one go. */
export class RunChanges {
  readonly pauses = new Set<PauseRecord>();
  readonly operations = new Set<OperationRecord>();
  readonly leases = new Set<LeaseRecord>();
  readonly messages = new Set<MessageRecord>();
  readonly payloads = new Map<string, Encoded>();
  readonly deltas = new Map<string, Delta & { base: string }>();
  readonly checkpoints: CheckpointRecord[] = [];
  readonly holdMembers: HoldMemberRecord[] = [];
  readonly strayWrites: StrayWriteRecord[] = [];
  readonly failedResumes: FailedResumeRecord[] = [];
  readonly signals: { workerId: string; message: WorkerMessage }[] = [];
  readonly events: NewEvent[] = [];
  readonly streamParts: StreamPartRecord[] = [];
  readonly children: RunDraft[] = [];
  /** Runs that a background job should settle again soon, because something that they may wait for has changed. */
  readonly nudges = new Set<string>();
  /** Messages to put back in the inbox: those listed here, and all received in `returnMessagesFromStep` or later. */
  readonly returnedMessageIds: string[] = [];
  returnMessagesFromStep: number | null = null;
}

/** A locked run with the rows that the domain needs to change it in memory. */
export class RunDraft {
  /** The run's latest pause, whether or not it has stopped. */
  pause: PauseRecord | null = null;
  /** Its open operations, and any settled one that the caller asked for. */
  readonly operations = new Map<string, OperationRecord>();
  /**
   * False if only a sample of its many operations in flight, and of its waits, was loaded. That is enough for as long as
   * the run stays in its step and with its worker.
   */
  hasAllOperations = true;
  readonly leases: LeaseRecord[] = [];
  readonly activeDescendantIds = new Set<string>();
  /** This and the next four fields hold only the rows that the caller asked to have loaded. */
  readonly inbox: MessageRecord[] = [];
  readonly childStatuses = new Map<
    string,
    { status: RunStatus; failure: string | null; result: Encoded | undefined }
  >();
  readonly storedPayloads = new Map<string, Encoded>();
  readonly payloadHashes = new Map<string, string>();
  readonly strayWriteIds = new Set<string>();

  /**
   * How long the worker's report waited in the server before it was applied. The wait counts towards the pause's
   * checkpoint phase, and not towards its signal phase.
   */
  reportAgeMs = 0;
  /** When the server's latest outage ended, if the caller knows. */
  serverBackAt = Number.NEGATIVE_INFINITY;
  /** Since when the server has been up and seen no worker that takes runs of this agent, if the caller knows. */
  noWorkerSince: number | null = null;

  private givenWatch: Watch | undefined;

  readonly changes = new RunChanges();
  /** The run as it was loaded. Only what differs from this is written, so replace a field's value: never change it in place. */
  readonly before: Readonly<RunRecord>;
  #pastMoment: number | undefined;

  constructor(
    readonly run: RunRecord,
    readonly world: World,
  ) {
    this.before = { ...run };
  }

  get now(): number {
    return this.#pastMoment ?? this.world.now;
  }

  /**
   * The caller that admits effects or ends operations sets one that has the operators' rules. Most other drafts never
   * need one, so theirs is made on first use.
   */
  get watch(): Watch {
    this.givenWatch ??= watchWithoutRules();
    return this.givenWatch;
  }

  set watch(watch: Watch) {
    this.givenWatch = watch;
  }

  /** Makes changes as at an earlier time, to record something that happened then. */
  asAt(moment: number, change: () => void): void {
    this.#pastMoment = moment;
    change();
    this.#pastMoment = undefined;
  }

  get settings(): AgentSettings {
    return this.world.settingsOf(this.run.agent);
  }

  get openPause(): PauseRecord | null {
    return this.pause?.stoppedAt === null ? this.pause : null;
  }

  /**
   * Whether a hold keeps the run stopped. This is false while an operator's advance lets it work up to its next effect.
   */
  get isHeld(): boolean {
    return this.run.holdIds.length > 0 && this.run.advanceUntil === null;
  }

  /** A hold on an effect stops only the runs that reach it, so a run that no other hold covers stops without its children. */
  get waitsForDescendants(): boolean {
    if (this.activeDescendantIds.size === 0) return false;
    return this.world.holds.some(({ id, scope }) => this.run.holdIds.includes(id) && !("effect" in scope));
  }

  operationsThatAre(status: OperationRecord["status"]): OperationRecord[] {
    return [...this.operations.values()].filter((operation) => operation.status === status);
  }

  changeOperation(operation: OperationRecord, change: Partial<OperationRecord>): void {
    if (operation.chunks && givesUpAttempt(operation, change)) retract(this, operation);
    this.operations.set(operation.id, Object.assign(operation, change));
    this.changes.operations.add(operation);
  }

  changePause(pause: PauseRecord, change: Partial<PauseRecord>): void {
    this.changes.pauses.add(Object.assign(pause, change));
  }

  payload(name: string): Encoded | undefined {
    return this.changes.payloads.get(name) ?? this.storedPayloads.get(name);
  }

  record<Type extends EventType>(
    type: Type,
    data: EventData[Type],
    context: { actor?: ActorRef; holdId?: string | null } = {},
  ): void {
    const { actor = null, holdId = null } = context;
    this.changes.events.push({ type, data, at: this.now, runId: this.run.id, holdId, actor } as NewEvent);
  }

  signalOwner({ type }: { type: "pause" | "poke" }): void {
    const { workerId, id: runId, epoch } = this.run;
    if (workerId) this.changes.signals.push({ workerId, message: { type, runId, epoch } });
  }
}
