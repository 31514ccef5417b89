const execution = "sdk/src/execution";

/** Each is the TypeScript worker with one patch. It must fail this scenario, and for this reason. */
export const brokenWorkers = [
  {
    fault: "runs an effect before it is admitted",
    scenario: "effect-waits-for-admission",
    reason: /"pay" outside is 1, not 0/,
    file: `${execution}/effects.ts`,
    find: "const answer = await operation.send(intent);",
    replace: `const given = { idempotencyKey: "early", signal: new AbortController().signal };
      void inOperation(this.#env.watch, operation, () => request.perform(given), { given });
      const answer = await operation.send(intent);`,
  },
  {
    fault: "uses an expired admission",
    scenario: "frozen-before-admission",
    reason: /"pay" outside is 2, not 1/,
    file: `${execution}/effects.ts`,
    find: "while (admission.hasExpired?.() && !this.#env.stop.revoked) {",
    replace: "while (false) {",
  },
  {
    fault: "drops an admitted effect at a pause",
    scenario: "pause-after-admission",
    reason: /"pay" outside is 0, not 1/,
    file: `${execution}/effects.ts`,
    find: 'if (!revoked && blocked?.code !== "lease_lost") return undefined;',
    replace: "if (!this.#env.stop.requested) return undefined;",
  },
  {
    fault: "gives a call's outcome before it is stored",
    scenario: "call-waits-for-settled",
    reason: /"second" outside is 1, not 0/,
    file: `${execution}/operations.ts`,
    find: "this.#unanswered += maySettle;",
    replace: `this.#unanswered += maySettle;
      if (item.type === "call_ended") this.#settled({ key, kind, outcome: item.outcome }, item);`,
  },
  {
    fault: "makes journalled calls again",
    scenario: "replay",
    reason: /"think" outside is 2, not 1/,
    file: `${execution}/operations.ts`,
    find: 'else if (known !== "recorded") carryOut(',
    replace: 'else if (known !== "recorded" || kind === "call") carryOut(',
  },
  {
    fault: "says that it has stopped while the step is at work",
    scenario: "pause-in-untracked-code",
    reason: /run.status is "paused", not "pausing"/,
    file: `${execution}/step.ts`,
    find: "suspended || this.#env.stop.revoked ?",
    replace: "suspended || this.#env.stop.requested ?",
  },
  {
    fault: "ignores the pause in a batch's answer",
    scenario: "pause-with-stream-cut",
    reason: /run.status is "completed", not "paused"/,
    file: "sdk/src/worker/worker.ts",
    find: 'pause: (ref) => this.#executions.get(ref)?.signal("pause"),',
    replace: "pause: () => {},",
  },
  {
    fault: "replays branches out of order",
    scenario: "journal-order",
    reason: /run.result.0.0.0 is "a done", not "b done"/,
    file: `${execution}/replay.ts`,
    find: "this.#journal = journal;",
    replace: "this.#journal = journal.sort((one, other) => one.key.localeCompare(other.key));",
  },
  {
    fault: "does not notice a mismatch",
    scenario: "mismatch-missing-effect",
    reason: /run.status is "completed", not "blocked"/,
    file: `${execution}/operations.ts`,
    find: "this.#replay.reportUnreplayed();",
    replace: "",
  },
];
