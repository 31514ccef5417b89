import type { HoldRecord } from "@/lib/domain/engine/model/records";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import type { Actor } from "@/lib/domain/shared/actors";
import type { Caller, Services } from "@/lib/services/shared/context";
import type { UnitOfWork } from "./transact";

/**
 * The moments at which other areas take part in the engine's work. The engine imports none of them, so `createServices`
 * plugs them in. Add a hook only for what cannot wait: whatever can happen after the commit should follow the event log.
 */
export interface EngineHooks {
  /** A transaction is about to write these runs. It is on the path of every pause, so it must not read the database. */
  runsSettled(services: Services, drafts: RunDraft[]): void;
  /** Someone is changing when or how a hold ends, in this transaction, which has the hold lock exclusively. */
  holdEndChanging(unit: UnitOfWork, hold: HoldRecord, actor: Actor): Promise<void>;
  /** While this is true, the server probes for stalls more often, so that even short ones are recorded as outages. */
  wantsShortStallsNoted(): boolean;
  /** An order to pause was refused or has failed. `target` says in words what it was to pause, if that could be read. */
  orderFailed(caller: Caller, error: unknown, target?: string): void;
  /** An order to pause has neither committed nor failed, and its sender has probably given up. */
  orderStuck(caller: Caller, problem: { target: string; cause: string }): void;
}

declare module "@/lib/services/shared/context" {
  interface Services {
    hooks: EngineHooks;
  }
}
