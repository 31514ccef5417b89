import { and, count, desc, eq, isNotNull, sql } from "drizzle-orm";
import type { Executor } from "@/db/database";
import { checkpoints, operations, runs } from "@/db/schema";
import type { AgentDetail } from "@/lib/contract/engine/fleet";
import { kindsAmong } from "@/lib/domain/engine/model/effect-kinds";
import { spreadOf } from "@/lib/domain/shared/spread";

/** Each figure is read from this many of the latest rows, so that its cost does not grow with the agent's history. */
const SAMPLE_SIZE = 1000;
/** An agent may give every effect a key and a label of its own, so the list is cut. */
const EFFECTS_LISTED = 50;

export async function sampleGaps(executor: Executor, agent: string): Promise<AgentDetail["gaps"]> {
  const rows = await executor
    .select({ gapMs: checkpoints.gapMs })
    .from(checkpoints)
    .where(and(eq(checkpoints.agent, agent), eq(checkpoints.cause, "step")))
    .orderBy(desc(checkpoints.createdAt))
    .limit(SAMPLE_SIZE);
  return spreadOf(rows.map(({ gapMs }) => gapMs));
}

export async function sampleEffects(
  executor: Executor,
  agent: string,
): Promise<Pick<AgentDetail, "effects" | "effectsSampled">> {
  const rows = await executor
    .select({ key: operations.key, label: operations.label, durationMs: operations.durationMs })
    .from(operations)
    .where(
      and(eq(operations.agent, agent), sql`kind = 'effect' and status = 'succeeded'`, isNotNull(operations.durationMs)),
    )
    .orderBy(desc(operations.endedAt))
    .limit(SAMPLE_SIZE);
  const durations = new Map<string, number[]>();
  const kindOf = kindsAmong(rows);
  for (const row of rows) {
    const kind = kindOf(row);
    if (!durations.has(kind)) durations.set(kind, []);
    durations.get(kind)?.push(row.durationMs ?? 0);
  }
  const effects = [...durations].flatMap(([key, sample]) => {
    const spread = spreadOf(sample);
    return spread ? { key, ...spread } : [];
  });
  return { effects: effects.sort((a, b) => b.p95Ms - a.p95Ms).slice(0, EFFECTS_LISTED), effectsSampled: rows.length };
}

export async function sampleFinishedRuns(executor: Executor, agent: string): Promise<AgentDetail["finishedRuns"]> {
  const latest = executor
    .select({ status: runs.status, finishedAt: runs.finishedAt })
    .from(runs)
    .where(eq(runs.agent, agent))
    .orderBy(desc(runs.createdAt))
    .limit(SAMPLE_SIZE)
    .as("latest");
  const rows = await executor
    .select({ status: latest.status, total: count() })
    .from(latest)
    .where(isNotNull(latest.finishedAt))
    .groupBy(latest.status);
  return Object.fromEntries(rows.map(({ status, total }) => [status, total]));
}
