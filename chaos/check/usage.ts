import type { EventView } from "@/lib/contract/engine/events";
import type { Usage } from "@/sdk/src/protocol";
import { type EvidenceIndex, groupBy } from "./evidence-index";

const figures = ["inputTokens", "outputTokens", "costUsd", "calls", "effects", "errors"] as const;

function usedAt(indexed: EvidenceIndex, event: EventView): Partial<Usage> {
  if (indexed.isFirstAdmission(event)) return { effects: 1 };
  if (event.type === "effect.resolved") return { ...event.data.usage } as Partial<Usage>;
  if (event.type !== "operation.ended") return {};
  const { kind, status, usage } = event.data;
  if (status === "dropped" || (kind !== "call" && kind !== "effect")) return {};
  return { ...usage, calls: Number(kind === "call"), errors: Number(status === "failed") } as Partial<Usage>;
}

function* compare(
  indexed: EvidenceIndex,
  who: string,
  shown: Usage | undefined,
  events: EventView[],
): Iterable<string> {
  const used = events.map((event) => usedAt(indexed, event));
  for (const figure of figures) {
    const logged = used.reduce((sum, each) => sum + (each[figure] ?? 0), 0);
    const said = shown?.[figure] ?? 0;
    if (said !== logged) yield `${who} shows ${said} as its ${figure}, and the log has ${logged}`;
  }
}

export function* checkUsage(indexed: EvidenceIndex): Iterable<string> {
  const { runs, events, usageByAgent } = indexed.evidence;
  const underRuns = events.flatMap((event) => indexed.lineage(event.runId).map(({ id }) => ({ id, event })));
  const byFamily = groupBy(underRuns, ({ id }) => id);
  for (const { id, usage } of runs.filter(({ finishedAt }) => finishedAt !== null))
    yield* compare(indexed, `run ${id}`, usage, byFamily.get(id)?.map(({ event }) => event) ?? []);

  for (const [agent, own] of groupBy(events, ({ runId }) => indexed.runs.get(runId ?? "")?.agent)) {
    if (agent === undefined) continue;
    yield* compare(indexed, `the agent ${agent}`, usageByAgent.find((item) => item.agent === agent)?.total, own);
  }
}
