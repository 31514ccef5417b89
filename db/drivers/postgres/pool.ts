import { randomBytes } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { drizzle } from "drizzle-orm/postgres-js";
import type { Sql } from "postgres";
import type { Executor } from "@/db/database";
import { type Unavailability, unavailabilityOf } from "@/db/errors";
import { countBusyBackends, endBackends, endStuckBlockers } from "./backends";
import { type ClientOptions, createClient, onNewConnection } from "./connect";
import { prepareOftenUsed } from "./prepare-often-used";
import { Unanswered } from "./unanswered";
import { TIMEOUTS_UNTIL_UNREACHABLE, untilSilent } from "./watchdog";

export interface PoolOptions {
  url: string;
  applicationName: string;
  isDirect: boolean;
  client: ClientOptions;
  idleInTransactionMs: number;
  /** The watchdog's time-out. If undefined, there is no watchdog and the pool waits for ever. */
  timeoutMs: number | undefined;
  onUnavailable(cause: Unavailability): void;
  onSilent(): void;
}

interface Connections {
  /** The application name, which is unique to these connections and identifies their backends in `pg_stat_activity`. */
  name: string;
  client: Sql;
  orm: Executor;
  unanswered: Unanswered;
}

const RETRY_AFTER_MS = 250;
/** PostgreSQL cuts an application name at 63 bytes, and the pool adds nine to the name that it is given. */
const LONGEST_NAME = 54;
const MOST_DROPPED_NAMES = 100;

/**
 * The connections to PostgreSQL. When the watchdog finds that one has gone silent, all are replaced, since the rest
 * have most likely gone too. The old connections' backends are then ended, because one of them may have the hold lock.
 */
export class Pool {
  /** This handle stays valid when the connections are replaced. */
  readonly orm: Executor;
  private connections: Connections;
  private readonly closed = new AbortController();
  /** The application names of replaced connections whose backends have yet to be ended. */
  private droppedNames: string[] = [];
  private isEndingBackends = false;
  private retiredAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly options: PoolOptions) {
    this.connections = this.connect();
    this.orm = new Proxy(this.connections.orm, { get: (_first, name) => Reflect.get(this.connections.orm, name) });
    if (options.timeoutMs !== undefined) void this.watch(options.timeoutMs);
  }

  close(): Promise<void> {
    this.closed.abort();
    return this.connections.client.end({ timeout: 1 });
  }

  private connect(): Connections {
    const { url, applicationName, isDirect, client: options } = this.options;
    const name = `${applicationName.replace(/[^ -~]/g, "?").slice(0, LONGEST_NAME)} ${randomBytes(4).toString("hex")}`;
    const client = createClient(url, { ...options, connection: { ...options.connection, application_name: name } });
    if (isDirect) prepareOftenUsed(client);
    const unanswered = new Unanswered(client, (error) => this.onError(client, error));
    return { name, client, orm: drizzle(client), unanswered };
  }

  private onError(client: Sql, error: unknown): void {
    const cause = unavailabilityOf(error);
    if (!cause) return;
    this.options.onUnavailable(cause);
    // After a failover, an open connection still leads to the standby even though the address leads to the new primary.
    // So each connection is closed once it has finished its work, and the driver opens new ones.
    if (cause !== "read_only" || performance.now() - this.retiredAt < RETRY_AFTER_MS) return;
    this.retiredAt = performance.now();
    void client.close();
  }

  private async watch(timeoutMs: number): Promise<void> {
    const { url, idleInTransactionMs, onSilent } = this.options;
    const questionMs = timeoutMs * TIMEOUTS_UNTIL_UNREACHABLE;
    for (;;) {
      const { name, client, unanswered } = this.connections;
      const count = (sinceMs: number) =>
        onNewConnection(url, { name, timeoutMs: questionMs }, async (asker) => {
          const busy = await countBusyBackends(asker, name, sinceMs);
          await endStuckBlockers(asker, name, idleInTransactionMs).catch(() => {});
          return busy;
        }).catch(() => undefined);
      if (!(await untilSilent({ unanswered, countBusyBackends: count }, timeoutMs, this.closed.signal))) return;

      this.connections = this.connect();
      onSilent();
      // Every query that was running on the old connections, or waiting for one of them, fails at once.
      void client.end({ timeout: 0 });
      this.droppedNames = [...this.droppedNames, name].slice(-MOST_DROPPED_NAMES);
      if (!this.isEndingBackends) void this.endDroppedBackends(questionMs);
    }
  }

  /** This does not use the pool, whose connections may all be waiting for the very locks that it is going to free. */
  private async endDroppedBackends(timeoutMs: number): Promise<void> {
    const { url, applicationName: name, isDirect } = this.options;
    this.isEndingBackends = true;
    while (this.droppedNames.length > 0 && !this.closed.signal.aborted) {
      const names = this.droppedNames;
      try {
        await onNewConnection(url, { name, timeoutMs }, (client) => endBackends(client, names, isDirect));
        this.droppedNames = this.droppedNames.filter((dropped) => !names.includes(dropped));
      } catch {
        await setTimeout(RETRY_AFTER_MS, undefined, { ref: false });
      }
    }
    this.isEndingBackends = false;
  }
}
