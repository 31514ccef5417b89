import { randomUUID } from "node:crypto";
import { inArray, sql } from "drizzle-orm";
import { databaseNow, insertInto, readTogether, rowsOf, writeTogether } from "@/db/bulk";
import { HOLD_LOCK } from "@/db/hold-lock";
import { checkpoints, events, operations, outages, pauses, runs, serverHeartbeats } from "@/db/schema";
import type { Outage } from "@/lib/domain/engine/model/outages";
import { RECONNECT_MS } from "@/lib/domain/engine/model/outages";
import type { Services } from "@/lib/services/shared/context";
import type { Job } from "@/lib/services/shared/job";

/** A heartbeat that is this old has stopped. */
const SILENT_MS = 3000;

interface Pace {
  /** The rest between two probes. */
  restMs: number;
  /** A probe that is later than this shows a stall. */
  lateMs: number;
  heartbeatMs: number;
}

type Heartbeat = typeof serverHeartbeats.$inferSelect;

/**
 * Waits for everything that a worker's report would wait for: this process, a connection, the hold lock and the tables.
 * It writes nothing. If it is late, reports were late too.
 */
function probe({ db }: Services) {
  return readTogether(db.orm, {
    now: sql<number>`(select ${databaseNow} from pg_advisory_xact_lock_shared(${sql.raw(String(HOLD_LOCK))}))`,
    tables: sql`exists (select from ${runs}, ${pauses}, ${operations}, ${checkpoints}, ${events} where false for share)`,
    heartbeats: rowsOf(serverHeartbeats),
  });
}

function outageOf(silent: Heartbeat, living: Heartbeat[], now: number, workerTimeoutMs: number): Outage {
  const startedAt = silent.seenAt;
  const nextStart = Math.min(...living.map((heartbeat) => heartbeat.startedAt));
  if (nextStart > startedAt)
    return { cause: "down", startedAt, endedAt: nextStart, recoveredAt: nextStart + RECONNECT_MS };
  // A frozen server keeps its workers' streams open until they give up on it.
  return { cause: "replica", startedAt, endedAt: now, recoveredAt: startedAt + workerTimeoutMs + RECONNECT_MS };
}

/** One server's watch on itself, on its database and on the other servers. It goes by the database's clock. */
class OutageWatch {
  private readonly id = randomUUID();
  private startedAt: number | undefined;
  /** When the next probe should be answered, and how much later it may be. */
  private expected: { at: number; lateMs: number } | undefined;
  private wasRefused = false;
  private longStallEndedAt = 0;
  private heartbeatAt = 0;
  private unwritten: (Outage & { id: string })[] = [];

  async look(services: Services, pace: Pace): Promise<void> {
    // A failure is not logged here, because every other job is failing too and logs the cause.
    const answer = await probe(services).catch(() => undefined);
    if (!answer) {
      this.wasRefused = true;
      return;
    }
    const { now, heartbeats } = answer;
    this.startedAt ??= now;
    this.noteStall(now);
    this.expected = { at: now + pace.restMs, lateMs: pace.lateMs };
    if (now - this.heartbeatAt < pace.heartbeatMs) return;
    this.heartbeatAt = now;
    await this.beat(services, { id: this.id, startedAt: this.startedAt, seenAt: now }, heartbeats);
  }

  private noteStall(now: number): void {
    const { expected, wasRefused } = this;
    this.wasRefused = false;
    if (!expected || now - expected.at <= expected.lateMs) return;
    const lengthMs = now - expected.at;
    // Workers that were refused, or gave up waiting, come back only after a rest of their own.
    const recoveryMs = wasRefused || lengthMs > RECONNECT_MS ? Math.min(lengthMs, RECONNECT_MS) : 0;
    const stall = { startedAt: expected.at, endedAt: now, recoveredAt: now + recoveryMs };
    this.unwritten.push({ id: randomUUID(), cause: "stall", ...stall });
    if (lengthMs > SILENT_MS / 3) this.longStallEndedAt = now;
  }

  /**
   * Writes this server's heartbeat, and turns silent servers' heartbeats into outages. It is one statement, so that no
   * reader sees a heartbeat move on or vanish without also seeing the outage.
   */
  private async beat({ db, workerTimeoutMs }: Services, own: Heartbeat, all: Heartbeat[]): Promise<void> {
    const now = own.seenAt;
    const others = all.filter(({ id }) => id !== own.id);
    // After a long stall of its own, this server does not judge the others for a while: the same cause may have delayed
    // their heartbeats.
    const isSteady = now - this.longStallEndedAt > SILENT_MS;
    const silent = others.filter(({ seenAt }) => now - seenAt > SILENT_MS && (isSteady || seenAt < own.startedAt));
    const living = [own, ...others.filter((other) => !silent.includes(other))];
    const noticed = silent.map((each) => ({ id: randomUUID(), ...outageOf(each, living, now, workerTimeoutMs) }));
    const silentIds = silent.map(({ id }) => id);
    await writeTogether(db.orm, [
      insertInto(serverHeartbeats, [own], { replaceBy: [serverHeartbeats.id] }),
      insertInto(outages, [...this.unwritten, ...noticed], "skip"),
      silent.length > 0
        ? sql`delete from ${serverHeartbeats} where ${inArray(serverHeartbeats.id, silentIds)}`
        : undefined,
    ]);
    this.unwritten = [];
  }
}

const usual: Pace = { restMs: 100, lateMs: 150, heartbeatMs: 1000 };
/**
 * The pace while a drill runs. A drill checks each phase against its share of the budget, which can be a small part of
 * a second, so shorter stalls matter.
 */
const close: Pace = { restMs: 25, lateMs: 50, heartbeatMs: 200 };

export function outagesJob(): Job {
  const watch = new OutageWatch();
  const job: Job = {
    name: "note outages",
    everyMs: usual.restMs,
    async run(services) {
      const pace = services.hooks.wantsShortStallsNoted() ? close : usual;
      job.everyMs = pace.restMs;
      await watch.look(services, pace);
    },
  };
  return job;
}
