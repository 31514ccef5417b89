import { randomUUID } from "node:crypto";
import { sql } from "drizzle-orm";
import { readTogether } from "@/db/bulk";
import { agents, runs } from "@/db/schema";
import { type OpenedSession, sessionOperations } from "@/lib/contract/engine/sessions";
import { createRun } from "@/lib/domain/engine/run/create";
import { endSession as end } from "@/lib/domain/engine/run/session/end";
import { mayWorkFor, refOf } from "@/lib/domain/shared/actors";
import { readSummary } from "@/lib/services/engine/queries/run-summaries";
import { toWorld, worldQueriesAbout } from "@/lib/services/engine/queries/world";
import { transact } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import { isUpgraded, requireUpgraded } from "@/lib/services/shared/upgrade";
import { encode, type Run } from "@/sdk/src/protocol";
import { lockSession, noteSeen } from "./lock";
import { readUnreported } from "./unreported";

async function showSession({ db }: Caller, runId: string): Promise<Run> {
  return { ...(await readSummary(db.orm, runId)), input: null, result: null };
}

async function requireMayAttach(caller: Caller, agent: string): Promise<void> {
  if (!mayWorkFor(caller.actor, agent))
    throw new ServiceError(
      "forbidden",
      `agent: this token may not attach ${agent}. Ask an admin for one that lists it.`,
    );
  const { orm } = caller.db;
  if (!(await isUpgraded(caller, orm)))
    await requireUpgraded(orm, "show an attached run as paused while its tools work");
}

export async function checkAttach(caller: Caller, given: unknown): Promise<{ agent: string }> {
  authorise(caller, "work");
  const { agent } = parse(sessionOperations.checkAttach.input, given);
  await requireMayAttach(caller, agent);
  return { agent };
}

export async function openSession(caller: Caller, given: unknown): Promise<OpenedSession> {
  authorise(caller, "work");
  const { agent, key, labels, via, idleMs, ifKilled } = parse(sessionOperations.openSession.input, given);
  await requireMayAttach(caller, agent);

  const runId = await transact(caller, "shared", async (unit) => {
    // A key that has no run yet has no row to lock, and two requests at once must not open two runs.
    const name = JSON.stringify(["session", caller.project, agent, key]);
    await unit.tx.execute(sql`select pg_advisory_xact_lock(hashtextextended(${name}, 0))`);
    const [latest] = await unit.lockRuns(sql`${runs.id} = (
      select id from ${runs} where agent = ${agent} and session_key = ${key}
      order by created_at desc, finished_at desc nulls first limit 1)`);
    if (latest && (latest.run.finishedAt === null || (latest.run.status === "killed" && ifKilled === "stay"))) {
      noteSeen(latest);
      return latest.run.id;
    }

    const id = randomUUID();
    const lineage = { id, agent, labels, ancestorIds: [], ancestorAgents: [] };
    const world = toWorld(await readTogether(unit.tx, worldQueriesAbout([lineage])));
    if (!world.agents.some((known) => known.name === agent && known.attached)) {
      await unit.tx
        .insert(agents)
        .values({ name: agent, attached: true, overrides: {}, createdAt: sql`now()` })
        .onConflictDoUpdate({ target: agents.name, set: { attached: true } });
    }
    const session = { via, idleMs, lastSeenAt: world.now, untoldRejections: [], killReason: null };
    const start = { id, agent, labels, input: encode(null), isDrill: false, sessionKey: key, session };
    unit.addRun(createRun(world, { ...start, startedBy: refOf(caller.actor), trace: caller.trace }));
    return id;
  });
  const [run, unreported] = await Promise.all([showSession(caller, runId), readUnreported(caller.db.orm, runId)]);
  return { ...run, unreported };
}

/** Ending a run that has already ended changes nothing. */
export async function endSession(caller: Caller, given: unknown): Promise<Run> {
  authorise(caller, "work");
  const { sessionId } = parse(sessionOperations.endSession.input, given);
  await transact(caller, "shared", async (unit) => end(await lockSession(caller, unit, sessionId), "request"));
  return showSession(caller, sessionId);
}
