import { existsSync } from "node:fs";
import { join } from "node:path";
import { sql } from "drizzle-orm";
import { type Database, queryRows } from "@/db/database";
import { commandLineActor } from "@/lib/domain/access";
import type { Caller } from "@/lib/services/context";
import { isServiceError } from "@/lib/services/errors";
import { StartError } from "@/lib/start-error";
import { createLog } from "@/server/log";
import { ownOrigins, readSettings, type Settings } from "@/server/settings";

/** The two ways to one service. */
export interface AdminTask<Answer> {
  service(caller: Caller, input: unknown): Promise<Answer>;
  method: "GET" | "POST";
  path: string;
  input: Record<string, string>;
}

/**
 * Goes straight to the database where it can, so that it works when nobody can sign in. A running server owns its
 * embedded database, so with a token it asks that server.
 */
export async function runAsAdmin<Answer>(task: AdminTask<Answer>): Promise<{ answer: Answer; source: string }> {
  const settings = readSettings(process.env);
  const { PAUSEPOINT_TOKEN: token, PAUSEPOINT_URL: url } = process.env;
  if (token && !("url" in settings.database)) {
    const origin = url?.replace(/\/+$/, "") || ownOrigins(settings, settings.port)[0];
    return { answer: await askServer(origin, token, task), source: origin };
  }
  const { db, source } = await openExisting(settings);
  try {
    const [found] = await queryRows<{ ours: boolean }>(
      db.orm,
      sql`select to_regclass('pausepoint_migrations') is not null as ours`,
    );
    if (!found?.ours) throw new StartError(`Pausepoint has never run on the database at ${source}.`);
    const { workerTimeoutMs, logLevel, port } = settings;
    const [publicUrl] = ownOrigins(settings, port);
    const caller = { db, publicUrl, workerTimeoutMs, log: createLog(logLevel), wake() {}, actor: commandLineActor };
    return { answer: await task.service(caller, task.input), source };
  } catch (error) {
    throw isServiceError(error) ? new StartError(error.message) : error;
  } finally {
    await db.close();
  }
}

/** Never creates or migrates one: a mistyped setting would find an empty trail, and call it intact. */
async function openExisting({ database }: Settings): Promise<{ db: Database; source: string }> {
  if (database.url !== undefined) {
    const { host, pathname } = new URL(database.url);
    return { db: await (await import("@/db/postgres")).openPostgres(database), source: host + pathname };
  }
  const { dataDir } = database;
  const otherWay = "To go through a running server, set PAUSEPOINT_URL, and PAUSEPOINT_TOKEN to an admin's token.";
  if (!existsSync(join(dataDir, "postgres"))) {
    throw new StartError(
      `There is no database in ${dataDir}. Set DATABASE_URL or PAUSEPOINT_DATA_DIR as for the server. ${otherWay}`,
    );
  }
  const db = await (await import("@/db/embedded/open")).openEmbedded(database).catch((error: unknown) => {
    throw error instanceof StartError ? new StartError(`${error.message} ${otherWay}`) : error;
  });
  return { db, source: dataDir };
}

async function askServer<Answer>(
  origin: string,
  token: string,
  { method, path, input }: AdminTask<Answer>,
): Promise<Answer> {
  const query = method === "GET" ? `?${new URLSearchParams(input)}` : "";
  const response = await fetch(`${origin}/api/v1${path}${query}`, {
    method,
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: method === "GET" ? null : JSON.stringify(input),
  }).catch(() => undefined);
  const answer = await response?.json().catch(() => undefined);
  if (response?.ok && answer) return answer;
  throw new StartError(answer?.error?.message ?? `No Pausepoint answers at ${origin}. Check PAUSEPOINT_URL.`);
}
