import { randomUUID } from "node:crypto";
import type { Executor } from "@/db/database";
import { kills } from "@/db/schema";
import { sourceOf } from "@/lib/domain/access";
import type { RunDraft } from "@/lib/domain/run/draft";
import type { ActorRef } from "@/sdk/src/protocol";

/** Puts one command to kill in the history. `drafts` are the runs that it has just ended. */
export async function recordKill(tx: Executor, drafts: RunDraft[], reason: string, killedBy: ActorRef): Promise<void> {
  const [first] = drafts;
  if (!first) return;
  const deaths = drafts.flatMap(({ changes }) => changes.events.filter((event) => event.type === "run.killed"));
  const sumOf = (figure: "workLostMs" | "unknownEffects") => deaths.reduce((sum, { data }) => sum + data[figure], 0);
  const isDrill = drafts.every(({ run }) => run.isDrill);
  await tx.insert(kills).values({
    id: randomUUID(),
    runIds: deaths.flatMap(({ runId, data }) => (runId !== null && data.withRunId === null ? runId : [])),
    runs: drafts.length,
    agents: [...new Set(drafts.map(({ run }) => run.agent))].sort(),
    reason,
    source: isDrill ? "drill" : sourceOf(killedBy),
    killedBy,
    holdId: deaths.find(({ holdId }) => holdId !== null)?.holdId ?? null,
    workLostMs: Math.round(sumOf("workLostMs")),
    unknownEffects: sumOf("unknownEffects"),
    createdAt: first.now,
  });
}
