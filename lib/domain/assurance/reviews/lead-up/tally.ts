import type { LeadUp } from "@/lib/contract/assurance/lead-up";
import { addUsage, noUsage, tokensOf } from "@/lib/domain/engine/model/usage";
import { type RecordedOperation, usageOf } from "@/lib/domain/engine/rules/trial";
import type { Usage } from "@/sdk/src/protocol";

const ROWS_KEPT = 10;

type Sums = { usage: Usage; landed: Usage };
type Tool = Pick<LeadUp["tools"][number], "agent" | "name" | "kind">;

const nothing: Sums = { usage: noUsage, landed: noUsage };

function heaviestFirst({ usage: one }: Sums, { usage: other }: Sums): number {
  return (
    (other.costUsd ?? 0) - (one.costUsd ?? 0) ||
    tokensOf(other) - tokensOf(one) ||
    other.calls + other.effects - one.calls - one.effects
  );
}

function shown<Row extends Sums>({ landed: { effects, costUsd }, ...row }: Row) {
  return { ...row, landed: { effects, costUsd } };
}

/** Adds up operations in all, by agent and by tool. */
export class LeadUpTally {
  private readonly total = { ...nothing };
  private readonly agents = new Map<string, Sums & { name: string }>();
  private readonly tools = new Map<string, Sums & Tool>();
  private readonly runIds = new Set<string>();

  add(operation: RecordedOperation, agent: string): void {
    const [runId, , kind, name, status] = operation;
    const key = JSON.stringify([agent, kind, name]);
    const ofAgent = this.agents.get(agent) ?? { ...nothing, name: agent };
    const ofTool = this.tools.get(key) ?? { ...nothing, agent, kind, name };
    this.agents.set(agent, ofAgent);
    this.tools.set(key, ofTool);
    this.runIds.add(runId);
    const usage = usageOf(operation);
    for (const sums of [this.total, ofAgent, ofTool]) {
      sums.usage = addUsage(sums.usage, usage);
      if (kind === "effect" && status === "succeeded") sums.landed = addUsage(sums.landed, { ...usage, effects: 1 });
    }
  }

  result(): Pick<LeadUp, "runs" | "usage" | "landed" | "agents" | "tools" | "unlistedTools"> {
    const all = [...this.tools.values()].sort(heaviestFirst);
    // Effects have rows of their own, as they often report no cost and would be crowded out by models' calls.
    const tools = ["effect", "call"].flatMap((kind) => all.filter((tool) => tool.kind === kind).slice(0, ROWS_KEPT));
    return {
      runs: this.runIds.size,
      ...shown(this.total),
      agents: [...this.agents.values()].sort(heaviestFirst).slice(0, ROWS_KEPT).map(shown),
      tools: tools.sort(heaviestFirst).map(shown),
      unlistedTools: all.length - tools.length,
    };
  }
}
