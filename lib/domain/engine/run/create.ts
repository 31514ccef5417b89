import { emptyMeter } from "@/lib/domain/engine/model/meter";
import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import type { RunRecord, SessionRecord, World } from "@/lib/domain/engine/model/records";
import { type ActorRef, type Encoded, type Labels, type TraceContext, validTraceContext } from "@/sdk/src/protocol";
import { RunDraft } from "./draft";

export interface RunStart {
  id: string;
  agent: string;
  input: Encoded;
  labels: Labels;
  isDrill: boolean;
  startedBy: ActorRef;
  parent?: RunRecord;
  trace?: Partial<TraceContext>;
  sessionKey?: string;
  session?: SessionRecord;
}

export function createRun(world: World, { input, parent, trace, ...identity }: RunStart): RunDraft {
  const run: RunRecord = {
    sessionKey: null,
    session: null,
    ...identity,
    parentId: parent?.id ?? null,
    ancestorIds: parent ? [...parent.ancestorIds, parent.id] : [],
    ancestorAgents: parent ? [...new Set([...parent.ancestorAgents, parent.agent])] : [],
    hasChildren: false,
    warnings: null,
    trace: validTraceContext(trace) ?? parent?.trace ?? null,
    createdAt: world.now,
    finishedAt: null,
    erasedAt: null,
    status: "queued",
    blockers: [],
    readyAt: null,
    recheckAt: null,
    workerId: null,
    avoidWorkerId: null,
    epoch: 0,
    seq: 0,
    abortedEpoch: null,
    parked: false,
    wakeAt: null,
    step: 0,
    generation: 0,
    journalLength: 0,
    journalEffects: 0,
    journalBytes: 0,
    checkpointNumber: 0,
    checkpointCount: 0,
    version: null,
    stateBytes: Buffer.byteLength(input),
    chainLinks: 0,
    chainBytes: 0,
    lastCheckpointAt: null,
    failures: 0,
    error: null,
    saveError: null,
    holdIds: [],
    releasedHoldIds: parent?.releasedHoldIds ?? [],
    advanceUntil: null,
    pauseId: null,
    awaitingProof: false,
    resumeDeadline: null,
    vouch: null,
    clockStoppedAt: null,
    clockLostMs: 0,
    workingSince: null,
    longestGapMs: 0,
    inFlight: [],
    waitingFor: null,
    heldEffects: 0,
    progress: null,
    messageCount: 0,
    hasLeases: false,
    hasAmbiguousFailures: false,
    meter: emptyMeter,
    stream: null,
    admittedUntil: null,
    leaks: 0,
  };
  const draft = new RunDraft(run, world);
  draft.changes.payloads.set(payloadNames.input, input);
  draft.record("run.started", { agent: run.agent, parentId: run.parentId }, parent ? {} : { actor: run.startedBy });
  return draft;
}
