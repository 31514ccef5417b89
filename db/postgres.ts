import { setTimeout } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/postgres-js";
import postgres from "postgres";
import { StartError } from "@/lib/start-error";
import type { Database, Executor } from "./database";
import { errorCode, isDeadlock } from "./errors";

export interface PostgresOptions {
  url: string;
  poolSize?: number;
  /** A frozen replica holds its locks, and so blocks every Pause, for this long. */
  idleInTransactionMs?: number;
}

const maxAttempts = 5;

export async function openPostgres({
  url,
  poolSize = 10,
  idleInTransactionMs = 5000,
}: PostgresOptions): Promise<Database> {
  const client = postgres(url, {
    max: poolSize,
    // PgBouncer in transaction mode gives each transaction another backend, which lacks our prepared statements.
    prepare: false,
    connect_timeout: 10,
    backoff: (retries) => Math.min(0.1 * retries, 2),
    connection: { application_name: "pausepoint" },
    onnotice: () => {},
  });
  try {
    await client`select 1`;
  } catch (error) {
    await client.end({ timeout: 0 });
    throw unreachable(url, error);
  }

  const orm = drizzle(client);
  // Set in each transaction: PgBouncer refuses it as a start-up parameter, and would leak a session's setting.
  const limitIdleTime = sql.raw(`set local idle_in_transaction_session_timeout = ${idleInTransactionMs}`);

  async function transaction<T>(work: (tx: Executor) => Promise<T>): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await orm.transaction(async (tx) => {
          await tx.execute(limitIdleTime);
          return work(tx);
        });
      } catch (error) {
        if (!isDeadlock(error) || attempt === maxAttempts) throw error;
        await setTimeout(Math.random() * 20 * attempt);
      }
    }
  }

  return {
    kind: "postgres",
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
