import { applyItems } from "@/lib/domain/engine/run/items/apply";
import { toRunSummary } from "@/lib/domain/engine/views/run";
import { claim, simulateEngine, stopped, worker } from "./engine";

export const nap = { type: "wait", key: "nap", kind: "sleep", timeoutMs: 30_000 };

/** One run, for a test that spells out what happens to it. Each `change` is one transaction. */
export function simulate() {
  const failedResumes = [];
  const engine = simulateEngine(({ changes }) =>
    failedResumes.push(...changes.failedResumes.map(({ cause }) => cause)),
  );
  const { world } = engine;
  engine.start("run");
  let holdCount = 0;

  const latest = () => engine.stored.get("run");
  const change = (work?) => engine.transact(["run"], work);
  const send = (item) =>
    change((draft) => {
      const { epoch, seq } = draft.run;
      return applyItems(draft, worker, { runId: "run", epoch, firstSeq: seq + 1, items: [item] }).answers[0];
    });

  return {
    world,
    failedResumes,
    change,
    send,
    get draft() {
      return latest();
    },
    summary: () => toRunSummary(latest().run, latest().pause, world, new Map()),
    pass(ms) {
      world.now += ms;
    },
    /** Commits a hold without letting it reach the run's row. */
    hold: () =>
      void world.holds.push({ id: `hold ${holdCount++}`, scope: { all: true }, createdAt: world.now, synced: false }),
    release() {
      world.holds.shift();
      change();
    },
    claim: () => void change(claim),
    stop: (cause = "pause") => send(stopped(cause)),
  };
}
