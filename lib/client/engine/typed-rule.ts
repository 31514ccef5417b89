/** A rule's scope and condition as the editor's controls hold them, and back. */
import { type Measure, ruleLimits } from "@/lib/contract/engine/codes";
import { effectOf } from "@/lib/domain/engine/model/scope";
import { isStreak, limitOf } from "@/lib/domain/engine/rules/condition";
import { formatDuration } from "@/lib/domain/shared/format";
import { pairsOf, readLabels } from "@/lib/domain/shared/labels";
import type { RuleCondition, Scope } from "@/sdk/src/protocol";

/** With nothing filled in, it is all runs. */
export interface TypedScope {
  agent: string;
  /** One `name=value` on each line. */
  labels: string;
  effect: string;
  /** The editor keeps a scope of runs that it is given, but cannot make one. */
  runIds: string[];
}

export const windowUnits = { days: 86_400_000, hours: 3_600_000, minutes: 60_000, seconds: 1000 };
export type WindowUnit = keyof typeof windowUnits;

export interface TypedCondition {
  measure: Measure;
  limit: string;
  effect: string;
  /** One name on each line. */
  except: string;
  isShared: boolean;
  window: string;
  unit: WindowUnit;
}

const linesOf = (text: string): string[] => text.split("\n").flatMap((line) => line.trim() || []);

export function toTypedScope(scope: Scope): TypedScope {
  return {
    agent: "agent" in scope ? (scope.agent ?? "") : "",
    labels: "labels" in scope ? pairsOf(scope.labels ?? {}).join("\n") : "",
    effect: effectOf(scope) ?? "",
    runIds: "runIds" in scope ? scope.runIds : [],
  };
}

/** Gives the scope, or a sentence that says what is wrong with its labels. */
export function readScope({ runIds, ...typed }: TypedScope): Scope | string {
  if (runIds.length > 0) return { runIds };
  const [agent, effect, pairs] = [typed.agent.trim(), typed.effect.trim(), linesOf(typed.labels)];
  const labels = readLabels(pairs);
  if (typeof labels === "string") return labels;
  const joined = { ...(agent && { agent }), ...(pairs.length > 0 && { labels }), ...(effect && { effect }) };
  return Object.keys(joined).length > 0 ? (joined as Scope) : { all: true };
}

export function toTypedCondition(when: RuleCondition): TypedCondition {
  const { measure, limit, windowMs, effect = "", except = [] } = limitOf(when);
  const ms = windowMs ?? windowUnits.hours;
  const unit = (Object.keys(windowUnits) as WindowUnit[]).find((each) => ms % windowUnits[each] === 0) ?? "seconds";
  return {
    measure,
    limit: String(limit ?? ""),
    effect,
    except: except.join("\n"),
    isShared: windowMs !== undefined,
    window: String(ms / windowUnits[unit]),
    unit,
  };
}

/** Gives the condition, or a sentence that says what is wrong with its window. The server judges the rest. */
export function readCondition({ measure, ...typed }: TypedCondition): RuleCondition | string {
  const [name, except] = [typed.effect.trim(), linesOf(typed.except)];
  const isShared = typed.isShared && !isStreak(measure);
  const windowMs = Math.round(Number(typed.window) * windowUnits[typed.unit]);
  const { shortestWindowMs, longestWindowMs } = ruleLimits;
  if (isShared && !(windowMs >= shortestWindowMs && windowMs <= longestWindowMs))
    return `Must be from ${formatDuration(shortestWindowMs)} to ${formatDuration(longestWindowMs)}.`;
  return {
    [measure]: Number(typed.limit),
    ...(measure === "repeats" && except.length > 0 && { except }),
    ...(measure === "effects" && name && { name }),
    ...(isShared && { windowMs }),
  } as RuleCondition;
}
