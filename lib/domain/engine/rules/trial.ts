/**
 * Plays recorded operations to a `Watch` that has one rule, which only observes. The history went on where the rule would
 * have paused it, so a run trips once, and a shared limit once in each of its windows.
 */
import { emptyMeter } from "@/lib/domain/engine/model/meter";
import type { RuleRecord } from "@/lib/domain/engine/model/rules";
import { inScope, type Lineage } from "@/lib/domain/engine/model/scope";
import { type OperationEnd, priced, usageOfAdmission, usageOfEnd } from "@/lib/domain/engine/model/usage";
import type { Loop, TokenUsage, Usage } from "@/sdk/src/protocol";
import { toWatchedRule, Watch, type WatchedRule, type WatchedRun } from "./watch";
import { emptyWindow } from "./windows";

export type TrialRun = Lineage & { hasChildren: boolean };

/**
 * An operation's end, or with no `status` an effect's admission, or with "late" the usage that an effect reported after
 * its end. A try reads millions, so it is a tuple.
 */
export type RecordedOperation = [
  runId: string,
  at: number,
  kind: "call" | "effect",
  name: string,
  status: string | null,
  usage: TokenUsage | null,
  model: string | null,
  loop: Loop | null,
];

export function endOf([, , kind, name, status, usage, model]: RecordedOperation): OperationEnd | undefined {
  if (status === null) return undefined;
  const [hasFailed, isLate] = [status === "failed", status === "late"];
  // Version 0.1.0 recorded whatever figures an agent sent, even negative ones.
  const plausible = usage ? priced(usage, undefined) : undefined;
  return { kind, name, hasFailed, isLate, usage: plausible, model: model ?? undefined };
}

export function usageOf(operation: RecordedOperation): Usage {
  const end = endOf(operation);
  return end ? usageOfEnd(end) : usageOfAdmission;
}

export class Trial {
  readonly rule: WatchedRule;
  readonly watch: Watch;
  /** Null for a run outside the scope. */
  private readonly runs = new Map<string, WatchedRun | null>();

  constructor({ scope, when }: Pick<RuleRecord, "scope" | "when">) {
    const unsaved = { id: "", name: "", meterId: "", problem: null };
    this.rule = toWatchedRule({ ...unsaved, scope, when, mode: "observe" });
    this.watch = new Watch({
      rules: [this.rule],
      prices: new Map(),
      windows: new Map([[unsaved.meterId, emptyWindow(unsaved.meterId)]]),
      families: new Map(),
      stopping: [],
      newId: () => "",
    });
  }

  knows(runId: string): boolean {
    return this.runs.has(runId);
  }

  /** A run's ancestors must be added too, before any of its operations. */
  add({ hasChildren, ...run }: TrialRun): void {
    if (this.knows(run.id)) return;
    const isWatched = inScope(this.rule.scope, run);
    this.runs.set(run.id, isWatched ? { ...run, meter: emptyMeter, holdIds: [], releasedHoldIds: [] } : null);
    if (isWatched && hasChildren) this.watch.setting.families.set(run.id, { ...run, meter: emptyMeter });
  }

  play(operation: RecordedOperation): void {
    const [runId, at, , name, , , , loop] = operation;
    const run = this.runs.get(runId);
    if (!run) return;
    const end = endOf(operation);
    if (end) this.watch.ended(run, at, end, loop ?? undefined);
    else this.watch.ask(run, at, name, loop ?? undefined);
  }
}
