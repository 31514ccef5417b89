/** Adds up recorded operations by tool, by run and by minute. It does no I/O. */
import type { ToolKind } from "@/lib/contract/engine/codes";
import { addUsage, isModelCall, noUsage, type OperationEnd, tokensOf } from "@/lib/domain/engine/model/usage";
import type { Usage } from "@/sdk/src/protocol";

export const MINUTE_MS = 60_000;
export const MINUTES_CHARTED = 60;
/** A run's rate is what it has used in this many minutes, of which the last is still under way. */
export const MINUTES_OF_RATE = 5;

/** An agent may give every operation a name of its own. Past this many, an agent's new names count as `OTHER`. */
export const TOOLS_PER_AGENT = 100;
/** Past this many, a run is not found by a further tool. */
export const TOOLS_PER_RUN = 100;
export const OTHER = "";
/** A name is part of an index's key, which has a largest size. */
export const TOOL_NAME_LENGTH = 200;

export function shortToolName(name: string): string {
  if (name.length <= TOOL_NAME_LENGTH) return name;
  return [...name].slice(0, TOOL_NAME_LENGTH).join("");
}

const minuteOf = (at: number): number => at - (at % MINUTE_MS);

/** The start of the first of the latest `minutes`. */
export const firstMinute = (now: number, minutes: number): number => minuteOf(now) - (minutes - 1) * MINUTE_MS;

/** How far the recount of older runs' meters has come. `lib/services/engine/usage/backfill.ts` explains it. */
export interface Sweep {
  /** The sweep under way has passed this run. */
  afterId?: string;
  /** It began when no replica of version 0.1.0 could be running. */
  isLast?: boolean;
  /** Since when replicas of both versions may have been running. */
  mixedSince?: number;
  restUntil?: number;
  isDone?: true;
}

/** An effect's first admission if it has no `end`, or else the end of a call or of an attempt at an effect. */
export interface Counted {
  runId: string;
  at: number;
  name: string;
  end: OperationEnd | undefined;
  usage: Usage;
}

/** `weight` is what lists are sorted by. It is never shown. */
export type WeighedUsage = Usage & { weight: number };

/** A guess, so that a runaway on a model with no price does not sort below every run that has a cost. */
const UNPRICED_USD_PER_TOKEN = 5 / 1e6;
/** So little that it only orders runs which are otherwise equal, as are those that report no tokens. */
const USD_PER_OPERATION = 1e-9;

function weightOfOne(usage: Usage): number {
  return (usage.costUsd ?? tokensOf(usage) * UNPRICED_USD_PER_TOKEN) + USD_PER_OPERATION;
}

export interface Tool {
  agent: string;
  kind: ToolKind;
  name: string;
}

export interface TalliedRun {
  id: string;
  agent: string;
  ancestorIds: string[];
  /** Those that it is already known to have used. */
  tools: string[];
}

function addTo<Row extends object>(rows: Map<string, Row & WeighedUsage>, key: string, blank: Row, usage: Usage) {
  const row = rows.get(key) ?? { ...blank, ...noUsage, weight: 0 };
  rows.set(key, Object.assign(row, addUsage(row, usage), { weight: row.weight + weightOfOne(usage) }));
  return row;
}

/** Each of its maps holds what is to be added to the table of that name. */
export class Tally {
  readonly toolTotals = new Map<
    string,
    Tool & WeighedUsage & { firstAt: number; lastAt: number; unpricedModel: string | null }
  >();
  readonly toolMinutes = new Map<string, Tool & WeighedUsage & { minute: number }>();
  readonly runMinutes = new Map<string, WeighedUsage & { runId: string; minute: number }>();
  readonly runWeights = new Map<string, number>();
  readonly runTools: { runId: string; name: string }[] = [];
  private readonly namesOfAgent = new Map<string, Set<string>>();

  constructor(
    knownTools: Tool[],
    private readonly now: number,
  ) {
    for (const tool of knownTools) this.withinBound(tool);
  }

  add(run: TalliedRun, counted: Counted): void {
    const { at, end, usage } = counted;
    const model = end?.model ?? counted.name;
    const kind = end && isModelCall(end) ? "model" : (end?.kind ?? "effect");
    const name = shortToolName(kind === "model" ? model : counted.name);
    const tool = this.withinBound({ agent: run.agent, kind, name });
    const key = `${tool.agent} ${tool.kind} ${tool.name}`;
    const total = addTo(this.toolTotals, key, { ...tool, firstAt: at, lastAt: at, unpricedModel: null }, usage);
    total.lastAt = at;
    if (usage.unpriced > 0) total.unpricedModel = model;

    if (run.tools.length < TOOLS_PER_RUN && !run.tools.includes(name)) {
      run.tools.push(name);
      this.runTools.push({ runId: run.id, name });
    }

    const minute = minuteOf(at);
    const isCharted = minute >= firstMinute(this.now, MINUTES_CHARTED);
    if (isCharted) addTo(this.toolMinutes, `${minute} ${key}`, { ...tool, minute }, usage);
    for (const runId of [...run.ancestorIds, run.id]) {
      this.runWeights.set(runId, (this.runWeights.get(runId) ?? 0) + weightOfOne(usage));
      if (isCharted) addTo(this.runMinutes, `${minute} ${runId}`, { runId, minute }, usage);
    }
  }

  private withinBound(tool: Tool): Tool {
    if (tool.name === OTHER) return tool;
    const names = this.namesOfAgent.get(tool.agent) ?? new Set();
    this.namesOfAgent.set(tool.agent, names);
    const key = `${tool.kind} ${tool.name}`;
    if (names.size < TOOLS_PER_AGENT) names.add(key);
    return names.has(key) ? tool : { ...tool, name: OTHER };
  }
}
