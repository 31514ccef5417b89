/** Works out what an entry was about. A stored entry has only ids, and the words for them are looked up when it is read. */

import type { AuditEntry } from "@/lib/contract/access/audit";
import type { AuditRecord } from "@/lib/contract/shared/audit";
import { describeScopeWithAgents } from "@/lib/domain/engine/model/scope";
import { rulePath } from "@/lib/domain/engine/rules/paths";
import { shortId } from "@/lib/domain/shared/format";
import type { Scope } from "@/sdk/src/protocol";
import { ruleOf } from "./rule-facts";
import { kindOf } from "./words";

/** What is known of the ids in some entries. */
export interface Known {
  /** The scope of each hold. */
  scopes: Map<string, Scope>;
  /** The agents of each run, hold, drill and schedule. */
  agents: Map<string, string[]>;
  /** The name of each effect, worker and alert destination. */
  names: Map<string, string>;
}

function textsIn(...values: unknown[]): string[] {
  return values.flat().filter((value) => typeof value === "string");
}

export function runIdsOf({ action, details }: AuditRecord): string[] {
  return textsIn(action === "startRun" && details.id, details.runId, details.runIds, Object(details.scope).runIds);
}

export function holdIdsOf({ action, details }: AuditRecord): string[] {
  return textsIn(kindOf(action) === "pause" && details.id, details.holdId, details.holdIds);
}

/** The ids of whatever else an entry can be about. */
export function otherIdsOf({ details }: AuditRecord): string[] {
  return textsIn(details.effectId, details.workerId, details.destinationId, details.drillId, details.scheduleId);
}

function scopeOf(record: AuditRecord, known: Known): Scope | undefined {
  const [runIds, [holdId = ""]] = [runIdsOf(record), holdIdsOf(record)];
  if (runIds.length > 0) return { runIds };
  return (record.details.scope as Scope | undefined) ?? known.scopes.get(holdId);
}

function agentsOf(record: AuditRecord, scope: Scope | undefined, known: Known): string[] {
  const ids = scope && "runIds" in scope ? scope.runIds : [...holdIdsOf(record), ...otherIdsOf(record)];
  const found = ids.flatMap((id) => known.agents.get(id) ?? []);
  return [...new Set(textsIn(record.details.agent, Object(scope).agent, record.details.agents, found))].sort();
}

function pathOf(record: AuditRecord, scope: Scope | undefined): string | null {
  const { action, details } = record;
  const [holdId] = holdIdsOf(record);
  const [drillId] = textsIn(action === "startDrill" && details.id, details.drillId);
  if (holdId && /Review|ActionItem|checkFix/.test(action)) return `/holds/${holdId}/review`;
  if (scope && "runIds" in scope && scope.runIds.length === 1) return `/runs/${scope.runIds[0]}`;
  if (holdId) return `/holds/${holdId}`;
  if (drillId) return `/drills/${drillId}`;
  return action === "configureAgent" ? `/agents/${details.agent}` : null;
}

export function subjectOf(record: AuditRecord, known: Known): Pick<AuditEntry, "subject" | "path" | "agents"> {
  const { details } = record;
  const scope = scopeOf(record, known);
  const agents = agentsOf(record, scope, known);
  const rule = ruleOf(record);
  if (rule) return { subject: `Rule “${rule.name}”`, path: rulePath(rule.id), agents };
  const [name] = textsIn(details.name, ...otherIdsOf(record).map((id) => known.names.get(id)));
  const [email] = textsIn(details.email);
  const [holdId] = holdIdsOf(record);

  function describe(): string | null {
    if (scope) return `${describeScopeWithAgents(scope, agents)}${name ? `, effect “${name}”` : ""}`;
    if (name) return email ? `${name} (${email})` : name;
    if (holdId) return `Hold ${shortId(holdId)}`;
    return email ?? (agents.length === 1 ? `Agent ${agents[0]}` : null);
  }
  return { subject: describe(), path: pathOf(record, scope), agents };
}
