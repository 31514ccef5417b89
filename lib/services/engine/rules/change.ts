import { randomUUID } from "node:crypto";
import { eq, sql } from "drizzle-orm";
import type { Executor } from "@/db/database";
import { rules, ruleWindows } from "@/db/schema";
import { ruleLimits } from "@/lib/contract/engine/codes";
import { ruleOperations } from "@/lib/contract/engine/rules";
import type { RuleRecord } from "@/lib/domain/engine/model/rules";
import { effectOf } from "@/lib/domain/engine/model/scope";
import { limitOf } from "@/lib/domain/engine/rules/condition";
import { emptyWindow } from "@/lib/domain/engine/rules/windows";
import { refOf } from "@/lib/domain/shared/actors";
import { isSameValue } from "@/lib/domain/shared/same-value";
import { isReadable } from "@/lib/services/engine/queries/rule-book";
import { requireRuns } from "@/lib/services/engine/queries/runs";
import { authorise } from "@/lib/services/shared/authorise";
import { runCommand } from "@/lib/services/shared/command";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import { requireUnchanged } from "@/lib/services/shared/unchanged";
import { requireUpgraded } from "@/lib/services/shared/upgrade";
import type { Rule } from "@/sdk/src/protocol";
import { getRule, noSuchRule } from "./read";

type Wording = Pick<RuleRecord, "name" | "scope" | "when" | "mode">;

/** Refuses a scope and a condition that are each sound, but that could never trip together. */
export function requireFitting({ scope, when }: Pick<Wording, "scope" | "when">): void {
  const effect = effectOf(scope);
  if (effect === undefined) return;
  const limit = limitOf(when);
  if (limit.measure !== "effects" && limit.measure !== "repeats")
    throw new ServiceError("invalid_input", "scope.effect: goes only with a limit on effects or on repeats");
  if ((limit.effect ?? effect) !== effect)
    throw new ServiceError("invalid_input", "when.name: must be the effect that the scope names");
}

async function requireEnforceable(tx: Executor, rule: Wording): Promise<void> {
  requireFitting(rule);
  if (rule.mode === "pause") await requireUpgraded(tx, "admit effects without asking any rule");
}

function whatItCounts({ scope, when }: Wording): unknown {
  const { measure, effect = null, windowMs = null } = limitOf(when);
  return { scope, measure, effect, windowMs };
}

async function startCounting(tx: Executor, { when }: Wording): Promise<string> {
  const meterId = randomUUID();
  if (limitOf(when).windowMs !== undefined) await tx.insert(ruleWindows).values(emptyWindow(meterId));
  return meterId;
}

export async function createRule(caller: Caller, given: unknown): Promise<Rule> {
  authorise(caller, "operate");
  const input = parse(ruleOperations.createRule.input, given);
  const ruleId = await runCommand(caller, { name: "createRule", input }, async (tx) => {
    await requireEnforceable(tx, input);
    if ("runIds" in input.scope) await requireRuns(tx, input.scope.runIds, "scope.runIds");
    await tx.execute(sql`select pg_advisory_xact_lock(hashtextextended('pausepoint.rules', 0))`);
    if ((await tx.$count(rules)) >= ruleLimits.perProject)
      throw new ServiceError("conflict", `A project can have ${ruleLimits.perProject} rules. Delete one first.`);
    const id = randomUUID();
    const now = sql`clock_timestamp()`;
    const meterId = await startCounting(tx, input);
    await tx
      .insert(rules)
      .values({ ...input, id, meterId, createdBy: refOf(caller.actor), createdAt: now, updatedAt: now });
    return id;
  });
  return getRule(caller, { ruleId });
}

export async function lockRule(tx: Executor, ruleId: string): Promise<RuleRecord> {
  const [rule] = await tx.select().from(rules).where(eq(rules.id, ruleId)).for("update");
  if (!rule) throw noSuchRule(ruleId);
  return rule;
}

/** The rule must be locked. A higher or lower limit applies to what has already been counted. */
export async function rewriteRule(tx: Executor, stored: RuleRecord, change: Partial<Wording>): Promise<void> {
  const { name = stored.name, scope = stored.scope, when = stored.when, mode = stored.mode } = change;
  const wanted = parse(ruleOperations.createRule.input, { name, scope, when, mode });
  await requireEnforceable(tx, wanted);
  const countsTheSame = isReadable(stored) && isSameValue(whatItCounts(stored), whatItCounts(wanted));
  if (!countsTheSame) await tx.delete(ruleWindows).where(eq(ruleWindows.meterId, stored.meterId));
  const meterId = countsTheSame ? stored.meterId : await startCounting(tx, wanted);
  await tx
    .update(rules)
    .set({ ...wanted, meterId, problem: countsTheSame ? stored.problem : null, updatedAt: sql`clock_timestamp()` })
    .where(eq(rules.id, stored.id));
}

/** The stored values of the fields that really change. */
function replacedBy(change: Partial<Wording>, stored: Wording): Partial<Wording> {
  const fields = (Object.keys(change) as (keyof Wording)[]).filter(
    (field) => change[field] !== undefined && !isSameValue(change[field], stored[field]),
  );
  return Object.fromEntries(fields.map((field) => [field, stored[field]]));
}

export async function editRule(caller: Caller, given: unknown): Promise<Rule> {
  authorise(caller, "operate");
  const input = parse(ruleOperations.editRule.input, given);
  const { ruleId, expected, ...change } = input;
  await runCommand(caller, { name: "editRule", input }, async (tx) => {
    const stored = await lockRule(tx, ruleId);
    requireUnchanged(expected, { ...stored }, change);
    if (change.scope && "runIds" in change.scope) await requireRuns(tx, change.scope.runIds, "scope.runIds");
    await rewriteRule(tx, stored, change);
    return { id: ruleId, audited: { ruleName: change.name ?? stored.name, previous: replacedBy(change, stored) } };
  });
  return getRule(caller, { ruleId });
}

export async function deleteRule(caller: Caller, given: unknown): Promise<{ id: string }> {
  authorise(caller, "operate");
  const input = parse(ruleOperations.deleteRule.input, given);
  await runCommand(caller, { name: "deleteRule", input }, async (tx) => {
    const { id, meterId, name, scope, when, mode } = await lockRule(tx, input.ruleId);
    await tx.delete(ruleWindows).where(eq(ruleWindows.meterId, meterId));
    await tx.delete(rules).where(eq(rules.id, id));
    return { id, audited: { ruleName: name, scope, when, mode } };
  });
  return { id: input.ruleId };
}
