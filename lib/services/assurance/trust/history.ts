import { eq, sql } from "drizzle-orm";
import { databaseNow, epochMs, jsonRows, readJson, readTogether, rowsOf, timestampOf, uuidArray } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { agents, runs, verdictChanges, verdictCursor } from "@/db/schema";
import { trustOperations, type VerdictHistory, type VerdictSlices } from "@/lib/contract/assurance/trust";
import { LONGEST_CHECK_GAP_MS, pastReasonWords, type VerdictChange } from "@/lib/domain/assurance/trust/history";
import { periodCovering, slicesOf, slicingOf } from "@/lib/domain/assurance/trust/slices";
import { iso } from "@/lib/domain/shared/time";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { pageOf } from "@/lib/services/shared/paging";
import { parse } from "@/lib/services/shared/parse";
import { isAmong } from "./facts";
import { noSuchAgent } from "./get";

/** It is small because each agent may have thousands of changes in the period. */
const AGENTS_PER_READ = 5;

export const lastCheckedAt = sql<number | null>`(select ${epochMs(verdictCursor.checkedAt)} from ${verdictCursor})`;

/**
 * The agents' names, a few at a time. The embedded database runs one statement at a time, so a pause would have to wait
 * for one that read a whole large fleet.
 */
export async function agentBatches(executor: Executor, size: number): Promise<string[][]> {
  const names = await readJson(executor, sql<string[]>`array(select name from ${agents} order by name)`);
  return Array.from({ length: Math.ceil(names.length / size) }, (_, index) =>
    names.slice(index * size, (index + 1) * size),
  );
}

export async function listVerdictHistory(caller: Caller, given: unknown): Promise<VerdictHistory> {
  authorise(caller, "read");
  const { agent, before, limit, cursor } = parse(trustOperations.listVerdictHistory.input, given);
  const { orm } = caller.db;
  const bound = cursor ?? before;
  const end = bound === undefined ? sql`'infinity'` : timestampOf(bound);
  const ofAgent = eq(verdictChanges.agent, agent);
  const { isKnown, checkedAt, changes, nextAt } = await readTogether(orm, {
    isKnown: sql<boolean>`exists (select from ${agents} where name = ${agent})`,
    checkedAt: lastCheckedAt,
    changes: rowsOf(
      verdictChanges,
      sql`where ${ofAgent} and ${verdictChanges.at} < ${end} order by ${verdictChanges.at} desc limit ${limit + 1}`,
    ),
    nextAt: sql<
      number | null
    >`(select ${epochMs(sql`min(at)`)} from ${verdictChanges} where ${ofAgent} and at >= ${end})`,
  });
  if (!isKnown) throw noSuchAgent(agent);

  const runIds = changes.flatMap(({ reasons }) => reasons.flatMap(({ runId }) => runId ?? []));
  const keptRunIds = await readJson(
    orm,
    sql<string[]>`array(select id from ${runs} where id = any(${uuidArray(runIds)}))`,
  );
  const spans = changes.map(({ verdict, at, reasons }, index) => ({
    verdict,
    from: iso(at),
    to: iso(changes[index - 1]?.at ?? nextAt),
    reasons: reasons.map((reason) => ({
      ...reason,
      message: pastReasonWords[reason.code] ?? reason.code,
      runId: keptRunIds.find((id) => id === reason.runId) ?? null,
    })),
  }));
  return { ...pageOf(spans, limit, ({ from }) => String(Date.parse(from))), checkedAt: iso(checkedAt) };
}

/** Each agent's changes since `from`, oldest first, beginning with the one that held at that time. */
function changesSince(from: number, names: string[]) {
  const start = timestampOf(from);
  return jsonRows<{ agent: string; changes: Pick<VerdictChange, "at" | "verdict">[] }>(sql`
    select name as agent, ${jsonRows(sql`
      select ${epochMs(verdictChanges.at)} as at, verdict from ${verdictChanges}
      where agent = known.name and at >= coalesce(
        (select max(at) from ${verdictChanges} where agent = known.name and at <= ${start}), ${start})
      order by ${verdictChanges.at}`)} as changes
    from ${agents} known where ${isAmong("name", names)}`);
}

export async function getVerdictSlices(caller: Caller, given: unknown): Promise<VerdictSlices> {
  authorise(caller, "read");
  const input = parse(trustOperations.getVerdictSlices.input, given);
  const { orm } = caller.db;
  const { now, checkedAt, firstAt } = await readTogether(orm, {
    now: databaseNow,
    checkedAt: lastCheckedAt,
    firstAt: sql<number | null>`(
      select ${epochMs(sql`min((select min(at) from ${verdictChanges} where agent = known.name))`)} from ${agents} known)`,
  });
  // The moments since the last check are left out, unless checks have stopped: that is a gap, and is shown as one.
  const to = checkedAt !== null && now - checkedAt <= LONGEST_CHECK_GAP_MS ? checkedAt : now;
  const period = input.period ?? periodCovering(firstAt ?? to, to);
  const slicing = slicingOf(period, to);
  const sliced: VerdictSlices["agents"] = [];
  for (const names of input.agent === undefined ? await agentBatches(orm, AGENTS_PER_READ) : [[input.agent]]) {
    for (const { agent, changes } of await readJson(orm, changesSince(slicing.from, names)))
      sliced.push({ agent, slices: slicesOf(changes, checkedAt ?? 0, slicing) });
  }
  return { period, from: iso(slicing.from), to: iso(to), sliceMs: slicing.sliceMs, agents: sliced };
}
