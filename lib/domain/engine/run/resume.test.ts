import { describe, expect, test } from "vitest";
import { actor, intent } from "@/test/support/simulation/engine";
import { nap, simulate } from "@/test/support/simulation/one-run";
import { block } from "./blockers";
import { kill } from "./finish";
import { revoke } from "./ownership";
import { advance, retry } from "./repair";
import { settle } from "./settle";

test.each([
  ["the paused step", "failed", 1],
  ["a later step", "succeeded", 0],
])("a mismatch that shows after a new call, in %s, leaves the resume %s", (_, resumeOutcome, recorded) => {
  const run = simulate();
  run.claim();
  run.hold();
  run.stop();
  run.release();
  run.claim();
  run.send({ type: "call_started", key: "plan" });
  expect(run.draft.pause.resumeOutcome).toBe("succeeded");
  if (recorded === 0) run.change((draft) => draft.run.step++);
  run.send({ type: "blocked", code: "journal_mismatch", message: "The step no longer asks for it." });
  expect(run.draft.pause.resumeOutcome).toBe(resumeOutcome);
  expect(run.draft.changes.failedResumes).toHaveLength(recorded);
});

test("a resume owes its replay until an operation comes that is not marked as replaying", () => {
  const run = simulate();
  run.hold();
  run.change();
  run.release();
  run.claim();
  run.send({ type: "call_started", key: "plan", replaying: true });
  run.send({ ...nap, replaying: true });
  expect(run.draft.pause).toMatchObject({ resumeOutcome: "succeeded", replayOwed: true });
  run.send(intent("pay"));
  expect(run.draft.pause.replayOwed).toBe(false);
});

describe("a resume", () => {
  const blockBy = (code) => (draft) => block(draft, { code, message: code });
  const mismatch = { type: "blocked", code: "journal_mismatch", message: "It took another path." };
  const withNoWorkerSince = (at) => (draft) => {
    draft.noWorkerSince = at;
  };
  function paused() {
    const run = simulate();
    run.claim();
    run.hold();
    run.stop();
    return run;
  }

  test("of a run that was blocked under the hold fails at the release, once", () => {
    const run = paused();
    run.change(blockBy("lease_lost"));
    expect(run.failedResumes).toEqual([]);
    run.release();
    run.change(settle);
    run.change(blockBy("version_unsupported"));
    run.hold();
    run.change();
    run.release();
    expect(run.failedResumes).toEqual(["lease_lost"]);
  });

  test("fails when the pause left an effect that needs a person, and not when it can be done again", () => {
    const causesWith = (idempotent) => {
      const run = simulate();
      run.claim();
      run.send(intent("pay", idempotent));
      run.hold();
      run.change((draft) => revoke(draft, "lost", "Its worker went silent."));
      run.release();
      return run.failedResumes;
    };
    expect([causesWith(false), causesWith(true)]).toEqual([["effect_unknown"], []]);
  });

  test("fails again each time that a worker takes the run and it does not come back", () => {
    const run = paused();
    run.release();
    run.claim();
    run.send(mismatch);
    run.change((draft) => retry(draft, null, actor));
    run.claim();
    run.send({ type: "effect_ended", operationId: "never begun", outcome: { value: "null" }, durationMs: 0 });
    run.change((draft) => retry(draft, null, actor));
    run.claim();
    run.send({ type: "step_failed", error: { name: "Error", message: "It threw." }, escapedKeys: [] });
    run.change();
    expect(run.failedResumes).toEqual(["journal_mismatch", "write_refused", "step_failed"]);
    expect(run.draft.pause).toMatchObject({ resumeOutcome: "failed", resumeFailure: mismatch.message });
  });

  test("fails during an advance, although that puts the run back under its hold", () => {
    const run = paused();
    run.change((draft) => advance(draft, actor));
    run.claim();
    run.send(mismatch);
    expect([run.failedResumes, run.draft.run.status]).toEqual([["journal_mismatch"], "blocked"]);
  });

  test("fails once no worker has been there for its time-out, and the run stays in the queue", () => {
    const run = paused();
    run.release();
    run.pass(600_000);
    run.change();
    run.change(withNoWorkerSince(570_001));
    expect(run.failedResumes).toEqual([]);
    run.change(withNoWorkerSince(570_000));
    run.change(withNoWorkerSince(570_000));
    expect([run.failedResumes, run.draft.run.status]).toEqual([["no_worker"], "queued"]);
  });

  test("does not fail of a restored backup, a kill, or a blocker from before the pause", () => {
    const [restored, killed, blocked] = [paused(), paused(), simulate()];
    restored.change(blockBy("restored"));
    restored.release();
    killed.release();
    killed.change((draft) => kill(draft, { reason: "enough", actor, withRunId: null }));
    blocked.change(blockBy("lease_lost"));
    blocked.hold();
    blocked.change();
    blocked.release();
    expect([restored, killed, blocked].flatMap(({ failedResumes }) => failedResumes)).toEqual([]);
  });
});
