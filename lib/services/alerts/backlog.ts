import { createHash } from "node:crypto";
import { and, gt, inArray, sql } from "drizzle-orm";
import { databaseNow, insertInto, readJson, writeTogether } from "@/db/bulk";
import { isUnavailable } from "@/db/errors";
import { alertMarks } from "@/db/schema";
import type { Occurrence } from "@/lib/domain/alerts/records";
import type { Services } from "@/lib/services/shared/context";
import { gather } from "./gather";
import { withAlertsLocked } from "./store";

export interface PendingOccurrence {
  /** Occurrences with the same key count once an hour, however many replicas or retries report them. */
  key: string;
  /** Called once the database is available. Gives null if it turns out that nothing went wrong after all. */
  confirm(): Promise<Occurrence | null>;
}

const MOST_KEPT = 100;

/**
 * Occurrences that this process has found and has yet to store. They wait in memory because the database may be what
 * has failed, so they are lost if the process exits first.
 */
export class AlertBacklog {
  private readonly verified = new Map<string, PendingOccurrence>();
  /**
   * Orders whose sender could not be checked. While the database is away anyone can add to these, so they have a bound
   * of their own and cannot crowd out the others.
   */
  private readonly unverified = new Map<string, PendingOccurrence>();

  /** An occurrence beyond the bound is dropped, since those that are already kept will raise an alert. */
  add(occurrence: PendingOccurrence, { isVerified = true } = {}): void {
    const kept = isVerified ? this.verified : this.unverified;
    if (kept.size < MOST_KEPT || kept.has(occurrence.key)) kept.set(occurrence.key, occurrence);
  }

  list(): PendingOccurrence[] {
    return [...this.verified.values(), ...this.unverified.values()];
  }

  remove(raised: PendingOccurrence[]): void {
    for (const { key } of raised) for (const kept of [this.verified, this.unverified]) kept.delete(key);
  }
}

declare module "@/lib/services/shared/context" {
  interface Services {
    alertBacklog: AlertBacklog;
  }
}

/** Moves the backlog into the database. If that fails, the occurrences stay in memory for the next try. */
export async function storeBacklog(services: Services): Promise<void> {
  const pending = services.alertBacklog.list();
  const found = new Map<string, Occurrence>();
  for (const { key, confirm } of pending) {
    const occurrence = await confirm().catch((error) => {
      if (isUnavailable(error)) throw error;
      // This one is dropped, because it would fail again on each pass and keep every other alert waiting.
      services.log.error({ error }, "an alert could not be raised");
    });
    if (occurrence) found.set(`backlog:${createHash("sha256").update(key).digest("hex")}`, occurrence);
  }
  if (found.size > 0) {
    await withAlertsLocked(services, async (tx) => {
      const recent = await tx
        .select({ key: alertMarks.key })
        .from(alertMarks)
        .where(and(inArray(alertMarks.key, [...found.keys()]), gt(alertMarks.markedAt, sql`now() - interval '1 h'`)));
      const fresh = new Map([...found].filter(([key]) => !recent.some((mark) => mark.key === key)));
      await gather(tx, [...fresh.values()]);
      const markedAt = await readJson(tx, databaseNow);
      const marks = [...fresh.keys()].map((key) => ({ key, markedAt }));
      await writeTogether(tx, [insertInto(alertMarks, marks, { replaceBy: [alertMarks.key] })]);
    });
  }
  services.alertBacklog.remove(pending);
}
