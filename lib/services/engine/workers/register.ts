import { randomUUID } from "node:crypto";
import { sql } from "drizzle-orm";
import { databaseNow, jsonParameter, readJson } from "@/db/bulk";
import { runs, workers } from "@/db/schema";
import { workerProtocolOperations } from "@/lib/contract/engine/worker-protocol";
import type { WorkerRecord } from "@/lib/domain/engine/model/records";
import { codeOf } from "@/lib/domain/engine/model/versions";
import { unblock } from "@/lib/domain/engine/run/blockers";
import { mayWorkFor } from "@/lib/domain/shared/actors";
import { declareAgents } from "@/lib/services/engine/agents/declare";
import { withIds } from "@/lib/services/engine/queries/filters";
import { lockWorker, readConnectedWorkers, requireOwnWorker } from "@/lib/services/engine/queries/workers";
import { listSlices } from "@/lib/services/engine/transaction/slices";
import { transact, type UnitOfWork } from "@/lib/services/engine/transaction/transact";
import { audit } from "@/lib/services/shared/audit";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller, Services } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import { type Connection, PROTOCOL_VERSION, type Registration } from "@/sdk/src/protocol";
import { heartbeatMsOf } from "./heartbeat";
import { isRepeat, resynchronise, signalAgain, takeBackManyMissing } from "./resynchronise";

/** The version is checked before the rest of the registration, because another version's may have another shape. */
function requireOurProtocol(given: unknown): void {
  const protocol = typeof given === "object" && given !== null && "protocol" in given ? given.protocol : undefined;
  if (typeof protocol !== "number" || protocol === PROTOCOL_VERSION) return;
  const older = protocol > PROTOCOL_VERSION ? "server" : "worker";
  throw new ServiceError(
    "unsupported_protocol",
    `protocol: the worker speaks version ${protocol} and the server version ${PROTOCOL_VERSION}. Upgrade the ${older}.`,
    // Workers of every version read this answer, so it has no `fields`.
    [],
  );
}

/** A worker is given, and may write to, only the runs of the agents that it registered. */
function requireOwnAgents({ actor }: Caller, { agents }: Registration): void {
  const foreign = agents.find(({ name }) => !mayWorkFor(actor, name));
  if (!foreign) return;
  throw new ServiceError(
    "forbidden",
    `agents: this token may not work for "${foreign.name}". An admin can create a worker's token that lists it, on the dashboard's Tokens page.`,
  );
}

export async function registerWorker(caller: Caller, given: unknown): Promise<Connection> {
  authorise(caller, "work");
  requireOurProtocol(given);
  const input = parse(workerProtocolOperations.registerWorker.input, given);
  requireOwnAgents(caller, input);
  await takeBackManyMissing(caller, input);
  const { connection, newcomer } = await transact(caller, "none", async (unit) => {
    const known = await lockWorker(unit.tx, input.workerId);
    if (known) requireOwnWorker(caller, known);
    if (known && isRepeat(input, known)) return { connection: answerAgain(caller, known, input.attempt) };
    const worker = await saveWorker(unit, input, known, caller.actor.id);
    await auditAdminAtWork(unit, caller, worker, known);
    const offered = (await readConnectedWorkers(unit.tx)).flatMap(({ agents }) => agents);
    await declareAgents(unit.tx, input.agents, (agent) =>
      Math.max(...offered.filter(({ name }) => name === agent).map(({ version }) => version)),
    );
    await resynchronise(unit, worker, input.runs);
    const connection = { connectionId: worker.connectionId, heartbeatMs: heartbeatMsOf(caller) };
    return { connection, newcomer: known ? undefined : worker };
  });
  await signalAgain(caller, input);
  if (newcomer) await giveNewCodeATry(caller, newcomer);
  return connection;
}

/**
 * Workers are sent payloads without an audit ref for each. For a worker's token, the ref that created it shows that
 * grant. An admin who connects as a worker has no such ref, so one is made here.
 */
async function auditAdminAtWork(
  { tx }: UnitOfWork,
  { actor, project }: Caller,
  worker: WorkerRecord,
  known: WorkerRecord | undefined,
): Promise<void> {
  const agents = worker.agents.map(({ name }) => name);
  const isReconnection =
    known?.status === "connected" && agents.every((agent) => known.agents.some(({ name }) => name === agent));
  if (actor.role === "worker" || isReconnection) return;
  await audit(tx, actor, { name: "connectWorker", input: { workerId: worker.id, name: worker.name, agents }, project });
}

/**
 * Answers a registration that has arrived twice, or late, and changes nothing. Its list of runs is out of date: acting
 * on it would take the worker's present runs away, and end its connection.
 */
function answerAgain(caller: Caller, worker: WorkerRecord, attempt = 0): Connection {
  if (attempt < worker.attempt || worker.status !== "connected") {
    throw new ServiceError(
      "conflict",
      `attempt: registration ${attempt} is over. Register again with a higher number.`,
    );
  }
  return { connectionId: worker.connectionId, heartbeatMs: heartbeatMsOf(caller) };
}

async function saveWorker(
  unit: UnitOfWork,
  input: Registration,
  known: WorkerRecord | undefined,
  actorId: string,
): Promise<WorkerRecord> {
  const now = await readJson(unit.tx, databaseNow);
  const { workerId, name, build = null, concurrency, accepting } = input;
  const worker: WorkerRecord = {
    id: workerId,
    name,
    build,
    concurrency,
    accepting,
    agents: input.agents.map(({ name, version, isFunction, migratesFrom, replays }) => ({
      name,
      version,
      isFunction,
      migratesFrom,
      replays,
    })),
    status: "connected",
    draining: known?.draining ?? false,
    connectionId: randomUUID(),
    attempt: input.attempt ?? 0,
    actorId,
    firstSeenAt: known?.firstSeenAt ?? now,
    lastSeenAt: now,
  };
  await unit.tx.insert(workers).values(worker).onConflictDoUpdate({ target: workers.id, set: worker });
  if (known?.status !== "connected") {
    const agents = worker.agents.map(({ name, version }) => ({ name, version }));
    unit.record({ type: "worker.connected", data: { workerId, name, build, agents } }, { at: now });
  }
  return worker;
}

/** A failed migration or a mismatched journal is a fault of some code, which another version or build may not have. */
async function giveNewCodeATry(services: Services, worker: WorkerRecord): Promise<void> {
  const names = jsonParameter(worker.agents.map(({ name }) => name));
  const isBlockedByCode = sql`(${runs.status} = 'blocked' and ${names}::jsonb ? ${runs.agent} and ${runs.blockers} @? '$[*].reportedBy')`;
  for (const slice of await listSlices(services.db, isBlockedByCode)) {
    await transact(services, "none", async (unit) => {
      for (const draft of await unit.lockRuns(sql`${withIds(slice)} and ${isBlockedByCode}`)) {
        const code = codeOf(worker, draft.run.agent);
        unblock(
          draft,
          (blocker) => blocker.code !== "lease_lost" && blocker.reportedBy !== undefined && blocker.reportedBy !== code,
        );
      }
    });
  }
}
