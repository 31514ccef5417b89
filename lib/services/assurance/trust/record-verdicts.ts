/**
 * Keeps the history of verdicts. It judges the agents on a timer, because a verdict can change with no event, as when a
 * proof lapses. While nothing changes, a check writes one row, the cursor.
 *
 * Each check moves the cursor from the time that it read, in the transaction that logs its changes. So if several
 * replicas check at once, only one of them is recorded. It takes no lock that a pause needs.
 */
import { eq, sql } from "drizzle-orm";
import { databaseNow, insertInto, jsonRows, readJson, readTogether, writeTogether } from "@/db/bulk";
import { agents, verdictChanges, verdictCursor } from "@/db/schema";
import { CHECK_EVERY_MS, changesOf, type Judgement, LONGEST_CHECK_GAP_MS } from "@/lib/domain/assurance/trust/history";
import { judgeTrust } from "@/lib/domain/assurance/trust/verdict";
import type { Services } from "@/lib/services/shared/context";
import type { Job } from "@/lib/services/shared/job";
import { isAmong, readTrustFacts } from "./facts";
import { agentBatches, lastCheckedAt } from "./history";
import { tallyNextSpan } from "./tally";

const AGENTS_PER_READ = 20;

function latestChanges(names: string[]) {
  return jsonRows<Judgement>(sql`
    select latest.* from ${agents} known, lateral (
      select agent, verdict, reasons from ${verdictChanges} where agent = known.name order by at desc limit 1) latest
    where ${isAmong("name", names)}`);
}

/** Gives null if a pause began meanwhile. A later check then starts again. */
async function judgeAll({ db, traffic }: Services): Promise<{ judgements: Judgement[]; latest: Judgement[] } | null> {
  const judgements: Judgement[] = [];
  const latest: Judgement[] = [];
  for (const names of await agentBatches(db.orm, AGENTS_PER_READ)) {
    if (judgements.length > 0 && traffic.areHoldsSyncing) return null;
    for (const facts of (await readTrustFacts(db.orm, names)).facts) {
      const { verdict, reasons } = judgeTrust(facts);
      const kept = reasons.map(({ code, verdict, drillId, runId }) => ({ code, verdict, drillId, runId }));
      judgements.push({ agent: facts.agent, verdict, reasons: kept });
    }
    latest.push(...(await readJson(db.orm, latestChanges(names))));
  }
  return { judgements, latest };
}

/** `wasRunning` says whether this server was already running at the last check, at `checkedAt`. */
async function checkVerdicts(services: Services, checkedAt: number | null, wasRunning: boolean): Promise<void> {
  await tallyNextSpan(services);
  const found = await judgeAll(services);
  if (!found) return;
  const now = await readJson(services.db.orm, databaseNow);
  const isUnbroken = wasRunning && now - (checkedAt ?? 0) <= LONGEST_CHECK_GAP_MS;
  const changes = changesOf(found.judgements, found.latest, now, isUnbroken ? null : checkedAt);
  await services.db.transaction(async (tx) => {
    const claimed = await tx
      .insert(verdictCursor)
      .values({ checkedAt: now })
      .onConflictDoUpdate({
        target: verdictCursor.id,
        set: { checkedAt: now },
        setWhere: eq(verdictCursor.checkedAt, checkedAt ?? 0),
      })
      .returning();
    if (claimed.length > 0) await writeTogether(tx, [insertInto(verdictChanges, changes)]);
  });
}

export function recordVerdictsJob(): Job {
  let runningSince: number | undefined;
  return {
    name: "record verdicts",
    everyMs: CHECK_EVERY_MS,
    canWait: true,
    async run(services) {
      const { now, checkedAt } = await readTogether(services.db.orm, { now: databaseNow, checkedAt: lastCheckedAt });
      runningSince ??= now;
      const wasRunning = checkedAt !== null && checkedAt >= runningSince;
      // A server that started after the last check cannot tell whether any other has been running since. So it gives
      // the others time to carry the history on, and if none does, it logs a gap.
      const waitMs = wasRunning ? CHECK_EVERY_MS : LONGEST_CHECK_GAP_MS;
      if (checkedAt === null || now - checkedAt >= waitMs) await checkVerdicts(services, checkedAt, wasRunning);
    },
  };
}
