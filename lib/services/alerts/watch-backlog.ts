import { createHash } from "node:crypto";
import { and, gt, inArray, sql } from "drizzle-orm";
import { databaseNow, insertInto, readJson, writeTogether } from "@/db/bulk";
import { isUnavailable } from "@/db/errors";
import { alertMarks } from "@/db/schema";
import type { Occurrence } from "@/lib/domain/alerts/records";
import type { Services } from "@/lib/services/shared/context";
import { gather } from "./gather";
import { withAlertsLocked } from "./tables";

/** Moves the trouble that waits in memory into the database. If that fails, it goes on waiting. */
export async function watchBacklog(services: Services): Promise<void> {
  const pending = services.alertBacklog.list();
  const found = new Map<string, Occurrence>();
  for (const { key, confirm } of pending) {
    const occurrence = await confirm().catch((error) => {
      if (isUnavailable(error)) throw error;
      // It would fail again, and keep every other alert waiting.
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
