import { type SQL, sql } from "drizzle-orm";
import { readTogether, rowsOf } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { failedResumes, holds, storageMeasurements } from "@/db/schema";
import type { Storage } from "@/lib/contract/upkeep/storage";
import { iso } from "@/lib/domain/shared/time";
import { holdsUnderReview } from "@/lib/services/assurance/reviews/under-review";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { hoursAgo } from "@/lib/services/upkeep/retention/batches";
import { readTrimming } from "@/lib/services/upkeep/retention/settings";

function countHoldingBack(executor: Executor, hours: number | null): Promise<Storage["heldBackBy"]> {
  const isOld = hours === null ? sql`false` : sql`created_at < ${hoursAgo(hours)}`;
  const count = (rows: SQL) => sql<number>`(select count(*) from ${rows} and ${isOld})`;
  return readTogether(executor, {
    standingHolds: count(sql`${holds} where released_at is null`),
    holdsUnderReview: count(sql`${holds} where released_at is not null and id in ${holdsUnderReview}`),
    failedResumes: count(sql`${failedResumes} where resolved_at is null`),
  });
}

/** It reads stored measurements, so its cost does not depend on the database's size. */
export async function getStorage(caller: Caller): Promise<Storage> {
  authorise(caller, "read");
  const { orm } = caller.db;
  const found = await readTogether(orm, {
    latest: rowsOf(storageMeasurements, sql`order by at desc limit 1`),
    oldest: rowsOf(storageMeasurements, sql`order by at limit 1`),
  });
  const [latest] = found.latest;
  const earlier = found.oldest.find(({ at }) => at !== latest?.at);
  const earlierBytes = new Map(earlier?.agents.map(({ agent, bytes }) => [agent, bytes]));
  const trimming = await readTrimming(orm, caller.retention);
  return {
    measuredAt: iso(latest?.at ?? null),
    growthSince: iso(earlier?.at ?? null),
    totalBytes: latest?.totalBytes ?? null,
    growthBytes: latest && earlier ? latest.totalBytes - earlier.totalBytes : null,
    freeBytes: caller.db.readDisk()?.freeBytes ?? null,
    agents: (latest?.agents ?? [])
      .toSorted((a, b) => b.bytes - a.bytes)
      .map(({ agent, bytes }) => ({
        agent,
        bytes,
        growthBytes: earlier ? bytes - (earlierBytes.get(agent) ?? 0) : null,
      })),
    trimming,
    heldBackBy: await countHoldingBack(orm, trimming.trimsAfterHours),
  };
}
