import fc from "fast-check";
import { expect, test } from "vitest";
import { actor, intent, worker } from "@/test/support/simulation/engine";
import { nap, simulate } from "@/test/support/simulation/one-run";
import { applyItems } from "./items/apply";
import { effectsInFlight } from "./journal";
import { revoke } from "./ownership";
import { retry } from "./repair";

test("an item that arrives again, at any later time and under any old epoch, changes nothing", () => {
  const key = fc.constantFrom("a", "b");
  const item = fc.oneof(
    key.map((key) => intent(key, key === "a")),
    key.map((key) => ({ type: "call_ended", key: `think ${key}`, outcome: { value: "1" }, durationMs: 1 })),
    fc.constantFrom(
      { type: "checkpoint", cause: "step", state: "0", version: 1 },
      { type: "stopped", cause: "handover", abortedCalls: 0, abortedCallMs: 0, sinceSignalMs: 0, drainMs: 0 },
      { type: "step_failed", error: { name: "Error", message: "" }, escapedKeys: [], retryInMs: 0 },
      nap,
    ),
  );
  const event = fc.oneof(item, fc.constantFrom("end", "end", "end", "hold", "release", "release", "lose"));
  const repeated = new Set();

  fc.assert(
    fc.property(fc.array(fc.tuple(event, fc.nat()), { minLength: 30, maxLength: 50 }), (events) => {
      const run = simulate();
      const committed = [];
      const deliver = (batch) => run.change((draft) => applyItems(draft, worker, batch).answers[0]);
      function send(item) {
        const { epoch, seq } = run.draft.run;
        const batch = { runId: "run", epoch, firstSeq: seq + 1, items: [item] };
        const answer = deliver(batch);
        if (answer.type === "revoked" || answer.type === "refused") return;
        committed.push(batch);
        if (run.draft.run.workerId !== null) expect(deliver(batch)).toEqual(answer);
      }
      const actions = {
        hold: run.hold,
        release: run.release,
        lose: () => run.change((draft) => revoke(draft, "lost", "")),
        end() {
          for (const { id } of effectsInFlight(run.draft))
            send({ type: "effect_ended", operationId: id, outcome: { value: "1" }, durationMs: 1 });
        },
      };
      run.claim();
      send({ type: "checkpoint", cause: "init", state: "0", version: 1 });

      for (const [event, choice] of events) {
        if (typeof event === "string") actions[event]();
        else send(event);
        run.change((draft) => draft.run.status === "blocked" && retry(draft, null, actor));
        run.claim();

        const snapshot = () => structuredClone([run.draft.run, run.draft.pause, run.draft.operations]);
        const [before, again] = [snapshot(), committed[choice % committed.length]];
        deliver(again);
        expect([snapshot(), run.draft.changes.events]).toEqual([before, []]);
        repeated.add(`${again.items[0].type} ${again.epoch < run.draft.run.epoch}`);
      }
    }),
    { seed: 20_261_225, numRuns: 100 },
  );
  // Each of the seven types, under the present epoch and under an old one.
  expect(repeated.size).toBe(14);
});
