/**
 * Plays recorded operations to a `Watch` that has one rule, which only observes. The history went on where the rule would
 * have paused it, so a run trips once, and a shared limit once in each of its windows.
 */
import { emptyMeter } from "@/lib/domain/engine/model/meter";
import type { RuleRecord } from "@/lib/domain/engine/model/rules";
import { inScope, type Lineage } from "@/lib/domain/engine/model/scope";
import type { OperationEnd } from "@/lib/domain/engine/model/usage";
import type { Loop } from "@/sdk/src/protocol";
import { toWatchedRule, Watch, type WatchedRule, type WatchedRun } from "./watch";
import { emptyWindow } from "./windows";

export type TrialRun = Lineage & { hasChildren: boolean };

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

  admitted(runId: string, at: number, name: string, loop: Loop | undefined): void {
    const run = this.runs.get(runId);
    if (run) this.watch.ask(run, at, name, loop);
  }

  ended(runId: string, at: number, end: OperationEnd, loop: Loop | undefined): void {
    const run = this.runs.get(runId);
    if (run) this.watch.ended(run, at, end, loop);
  }
}
