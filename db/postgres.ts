import { setTimeout } from "node:timers/promises";
import { sql } from "drizzle-orm";
import type { PgTransactionConfig } from "drizzle-orm/pg-core";
import { drizzle } from "drizzle-orm/postgres-js";
import postgres from "postgres";
import { StartError } from "@/lib/start-error";
import type { Database, Executor } from "./database";
import { errorCode, isDeadlock } from "./errors";
import { prepareOftenUsed } from "./prepare-often-used";

export interface PostgresOptions {
  url: string;
  poolSize?: number;
  /** A frozen replica holds its locks, and so blocks every Pause, for this long. */
  idleInTransactionMs?: number;
}

const maxAttempts = 5;

const clientOptions = {
  connect_timeout: 10,
  backoff: (retries: number): number => Math.min(0.1 * retries, 2),
  onnotice: (): void => {},
};

/** A pooler greets its clients with a process id of its own making. */
async function reachesBackendDirectly(url: string): Promise<boolean> {
  const probe = postgres(url, { ...clientOptions, max: 1, prepare: false, fetch_types: false });
  try {
    const answer = await probe`select pg_backend_pid() as pid`;
    return answer[0]?.pid === answer.state.pid;
  } catch (error) {
    throw unreachable(url, error);
  } finally {
    await probe.end({ timeout: 0 });
  }
}

export async function openPostgres({
  url,
  poolSize = 10,
  idleInTransactionMs = 5000,
}: PostgresOptions): Promise<Database> {
  const settings = {
    idle_in_transaction_session_timeout: idleInTransactionMs,
    // Compiling takes longer than any of these queries.
    jit: "off",
    // A plan that was kept from when a table was small would go on scanning it. `transact` allows its own to be kept.
    plan_cache_mode: "force_custom_plan",
  };
  // A pooler in transaction mode gives each transaction another backend, with neither our statements nor our settings.
  const isDirect = await reachesBackendDirectly(url);
  const client = postgres(url, {
    ...clientOptions,
    max: poolSize,
    prepare: isDirect,
    // A pooler may let go of its backend at the first answer, and queries sent behind that one then hang for ever.
    ...(!isDirect && { max_pipeline: 1 }),
    connection: { application_name: "pausepoint", ...(isDirect && settings) },
  });
  if (isDirect) prepareOftenUsed(client);
  const orm = drizzle(client);
  const localSettings = Object.entries(settings).map(([name, value]) => `set_config('${name}', '${value}', true)`);

  async function transaction<T>(work: (tx: Executor) => Promise<T>, config?: PgTransactionConfig): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await orm.transaction(async (tx) => {
          if (!isDirect) await tx.execute(sql.raw(`select ${localSettings.join(", ")}`));
          return work(tx);
        }, config);
      } catch (error) {
        if (!isDeadlock(error) || attempt === maxAttempts) throw error;
        await setTimeout(Math.random() * 20 * attempt);
      }
    }
  }

  return {
    kind: "postgres",
    poolSize,
    orm,
    transaction,
    async listen(channel, onNotice) {
      // The driver keeps a connection outside the pool for this, and listens again after losing it.
      await client.listen(channel, onNotice);
    },
    close: () => client.end({ timeout: 1 }),
  };
}

function unreachable(url: string, error: unknown): StartError {
  const { host, pathname } = new URL(url);
  const reason = error instanceof postgres.PostgresError ? error.message : errorCode(error) || "no answer";
  return new StartError(
    `Cannot use the database at ${host}${pathname} (${reason}). Check that PostgreSQL is running and that DATABASE_URL is right.`,
  );
}
