import type { EventData, EventType, NewEvent } from "@/lib/domain/engine/model/events";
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
import type { ActorRef, AgentSettings, Delta, Encoded, RunStatus, WorkerMessage } from "@/sdk/src/protocol";

/** What the rules have changed, for the service to write in one go. */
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
  readonly children: RunDraft[] = [];
  readonly nudges = new Set<string>();
  /** Messages that go back to the inbox: these ones, and all that were received in this step or later. */
  readonly returnedMessageIds: string[] = [];
  returnMessagesFromStep: number | null = null;
}

/** A locked run with the rows that its rules need. The rules change it in memory and do no I/O. */
export class RunDraft {
  /** The latest one, open or not. */
  pause: PauseRecord | null = null;
  /** Every open operation, and any settled one that the caller asked for. */
  readonly operations = new Map<string, OperationRecord>();
  readonly leases: LeaseRecord[] = [];
  readonly activeDescendantIds = new Set<string>();
  /** These four are loaded only as far as the caller needs them. */
  readonly inbox: MessageRecord[] = [];
  readonly childStatuses = new Map<
    string,
    { status: RunStatus; failure: string | null; result: Encoded | undefined }
  >();
  readonly storedPayloads = new Map<string, Encoded>();
  readonly strayWriteIds = new Set<string>();

  /** How long the worker's report waited in the server. That time belongs to the checkpoint, not the signal. */
  reportAgeMs = 0;
  /** When the server's latest outage ended, if the caller knows. */
  serverBackAt = Number.NEGATIVE_INFINITY;
  /** Since when the server has been up and seen no worker that takes runs of this agent, if the caller knows. */
  noWorkerSince: number | null = null;

  readonly changes = new RunChanges();
  /** The run as it was loaded. Only what differs from this is written, so replace a field's value: never change it in place. */
  readonly before: Readonly<RunRecord>;

  constructor(
    readonly run: RunRecord,
    readonly world: World,
  ) {
    this.before = { ...run };
  }

  get now(): number {
    return this.world.now;
  }

  get settings(): AgentSettings {
    return this.world.settingsOf(this.run.agent);
  }

  get openPause(): PauseRecord | null {
    return this.pause?.stoppedAt === null ? this.pause : null;
  }

  /** Holds cover it, and it has not been let go as far as its next effect. */
  get isHeld(): boolean {
    return this.run.holdIds.length > 0 && this.run.advanceUntil === null;
  }

  operationsThatAre(status: OperationRecord["status"]): OperationRecord[] {
    return [...this.operations.values()].filter((operation) => operation.status === status);
  }

  changeOperation(operation: OperationRecord, change: Partial<OperationRecord>): void {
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
