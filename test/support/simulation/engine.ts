import { settingsOf } from "@/lib/domain/engine/model/budget";
import { createRun } from "@/lib/domain/engine/run/create";
import { RunDraft } from "@/lib/domain/engine/run/draft";
import { followHolds } from "@/lib/domain/engine/run/follow-holds";
import { assign } from "@/lib/domain/engine/run/ownership";
import { settleAll } from "@/lib/domain/engine/run/settle";
import { refOf, systemActor } from "@/lib/domain/shared/actors";

export const actor = refOf(systemActor);
export const worker = {
  id: "worker",
  name: "worker",
  build: null,
  agents: [{ name: "agent", version: 1 }],
  actor: systemActor,
  admissionMs: 6000,
};

export const intent = (key, idempotent = false) => ({
  type: "effect_intent",
  key,
  kind: "effect",
  idempotent,
  reconcilable: false,
});
export const stopped = (cause = "pause") => ({
  type: "stopped",
  cause,
  abortedCalls: 0,
  abortedCallMs: 0,
  sinceSignalMs: 0,
  drainMs: 0,
});

/** Gives the run to the worker if it is ready, as the dispatcher does. Says whether it did. */
export function claim(draft: RunDraft): boolean {
  const { run, now, isHeld, openPause } = draft;
  if (run.readyAt === null || run.readyAt > now || isHeld || openPause) return false;
  assign(draft, worker);
  return true;
}

/** The domain's rules with no database, on a clock that the test sets. `onCommit` sees each draft that is written. */
export function simulateEngine(onCommit = (_draft: RunDraft) => {}) {
  const world = {
    now: 0,
    holds: [],
    exemptions: [],
    releasingHoldIds: [],
    targetMs: 30_000,
    agents: [],
    settingsOf: () => settingsOf(undefined, 30_000),
  };
  /** Each run as its last transaction left it. */
  const stored = new Map<string, RunDraft>();

  function load(id: string): RunDraft {
    const last = stored.get(id);
    const draft = new RunDraft(last.run, world);
    draft.pause = last.pause;
    for (const [id, operation] of last.operations) draft.operations.set(id, operation);
    for (const [name, text] of [...last.storedPayloads, ...last.changes.payloads]) draft.storedPayloads.set(name, text);
    for (const { run } of stored.values()) {
      const isActive = ["queued", "running", "pausing", "resuming"].includes(run.status);
      if (isActive && run.ancestorIds.includes(id)) draft.activeDescendantIds.add(run.id);
    }
    followHolds(draft);
    return draft;
  }

  function commit(drafts: RunDraft[]): void {
    settleAll(drafts);
    for (const draft of drafts) stored.set(draft.run.id, draft);
    drafts.forEach(onCommit);
  }

  return {
    world,
    stored,
    start(id: string, agent = "agent", labels = {}) {
      commit([createRun(world, { id, agent, input: "null", labels, isDrill: false, startedBy: actor })]);
    },
    /** One transaction, which locks these runs and no others. */
    transact(ids: string[], work = (..._drafts: RunDraft[]) => {}) {
      const drafts = ids.map(load);
      const result = work(...drafts);
      commit([...drafts, ...drafts.flatMap(({ changes }) => changes.children)]);
      return result;
    },
  };
}
