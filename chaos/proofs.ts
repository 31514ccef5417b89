import type { Guarantee } from "./check";
import type { FaultName } from "./faults";
import type { Patch } from "./sabotage";

/** Takes one protection out, to show that the checker would notice. */
export interface Proof {
  /** As it is given on the command line. */
  name: string;
  without: string;
  patches: Patch[];
  /** The faults that the protection is for, and how many times each occurs in a round. */
  round: Partial<Record<FaultName, number>>;
  /** The check that must then object, and in what words. */
  breaks: Guarantee;
  objection: RegExp;
}

/** Mild faults, for a protection that the ledger's errors and the operators' holds already put to the test. */
const mildFaults = { "requests delayed": 8, "answers dropped": 8, "stream cut": 4 };

export const proofs: Proof[] = [
  {
    name: "gate",
    without: "the gate",
    // The signal still stops the run. Only the commit that admits an effect no longer looks at the holds.
    patches: [
      { file: "lib/domain/engine/run/items/gate.ts", find: "isShut(draft) || item.stopping", replace: "item.stopping" },
    ],
    round: { "stream stalled": 20, "stream cut": 5, "requests delayed": 5 },
    breaks: "the gate",
    objection: /under the hold/,
  },
  {
    name: "epoch",
    without: "the epoch check",
    patches: [
      {
        file: "lib/domain/engine/run/items/apply.ts",
        // Items under an old epoch are taken as the present owner's next ones.
        find: "export function applyItems(",
        replace: `export function applyItems(draft, sender, batch, ...rest) {
      const { workerId, epoch, seq } = draft.run;
      if (workerId === null || batch.epoch === epoch) return applyFenced(draft, sender, batch, ...rest);
      const answer = applyFenced(draft, { ...sender, id: workerId }, { ...batch, epoch, firstSeq: seq + 1 }, ...rest);
      draft.run.seq = seq;
      return { ...answer, epoch: batch.epoch };
    }
    function applyFenced(`,
      },
    ],
    round: { "requests repeated later": 30, "requests delayed": 6, "worker frozen until lost": 4 },
    breaks: "one owner",
    objection: /a write/,
  },
  {
    name: "ambiguity",
    without: "marking ambiguous failures",
    patches: [
      { file: "lib/domain/engine/run/items/effects.ts", find: "noteAmbiguity(draft, effect, item);", replace: ";" },
    ],
    round: mildFaults,
    breaks: "no guessing",
    objection: /did not become unknown/,
  },
  {
    name: "repeat",
    without: "holding the repeat",
    patches: [{ file: "lib/domain/engine/run/items/gate.ts", find: "if (first?.ambiguous)", replace: "if (false)" }],
    round: mildFaults,
    breaks: "no guessing",
    objection: /^the order .* landed \d+ times/,
  },
  {
    name: "ancestors",
    without: "doubt rising to ancestors",
    patches: [
      { file: "lib/domain/engine/model/doubt.ts", find: "[fact.runId, ...fact.ancestorIds]", replace: "[fact.runId]" },
    ],
    round: { ...mildFaults, "child's worker killed under a hold": 4 },
    breaks: "paused is a fact",
    objection: /no doubt of a descendant's/,
  },
  {
    name: "fence",
    without: "the worker's fence",
    patches: [{ file: "sdk/src/execution/effects.ts", find: "admission.hasExpired?.()", replace: "false" }],
    round: { ...mildFaults, "worker frozen before an admission": 6 },
    breaks: "no guessing",
    objection: /an admission that had been given up/,
  },
  {
    name: "python-fence",
    without: "the Python worker's fence",
    patches: [
      {
        file: "sdk-python/src/pausepoint/_execution/effects.py",
        find: 'now() >= admission.get("expiresAt", math.inf)',
        replace: "False",
      },
    ],
    round: { ...mildFaults, "worker frozen before an admission": 12 },
    breaks: "no guessing",
    objection: /an admission that had been given up/,
  },
  {
    name: "python-ambiguity",
    without: "the Python worker's judgement of errors",
    patches: [
      {
        file: "sdk-python/src/pausepoint/_execution/effects.py",
        find: "judge(ended.error)",
        replace: '{"notPerformed": True}',
      },
    ],
    round: mildFaults,
    breaks: "no guessing",
    objection: /landed \d+ times/,
  },
  {
    name: "attached",
    without: "an attached run's drain",
    patches: [
      { file: "lib/domain/engine/run/journal.ts", find: "effectsInFlight(draft).length > 0", replace: "false" },
      // The database refuses a paused run that lists anything in flight, so the list must be hidden from it too.
      {
        file: "lib/domain/engine/run/settle.ts",
        find: "0, SHOWN_IN_FLIGHT",
        replace: "0, run.session ? 0 : SHOWN_IN_FLIGHT",
      },
    ],
    round: mildFaults,
    breaks: "paused is a fact",
    objection: /was paused at event/,
  },
  {
    name: "budget",
    without: "the budget starting at arrival",
    patches: [
      { file: "lib/services/engine/holds/insert.ts", find: "Math.floor(performance.now() - arrivedAt)", replace: "0" },
    ],
    // A replica that is frozen inside a transaction keeps the other's Pauses waiting.
    round: { "replica frozen": 25 },
    breaks: "a hold's time is true",
    objection: /leaves out/,
  },
  {
    name: "failed-resume",
    without: "recording a failed resume",
    patches: [
      {
        file: "lib/domain/engine/run/resume.ts",
        find: "if (failure) recordFailure(draft, pause, failure);",
        replace: "",
      },
    ],
    round: mildFaults,
    breaks: "trusted is true",
    objection: /no failed resume is on record/,
  },
  {
    name: "trust",
    without: "trust's check of stuck runs",
    patches: [{ file: "lib/domain/assurance/trust/verdict.ts", find: "...whyNotNow(facts),", replace: "" }],
    round: mildFaults,
    breaks: "trusted is true",
    objection: /shown as trusted while/,
  },
  {
    name: "effect-hold",
    without: "asking for holds on the effect at the gate",
    patches: [
      {
        file: "lib/domain/engine/run/items/gate.ts",
        find: "followHolds(draft, { effect: name, isAsking: true });",
        replace: ";",
      },
    ],
    round: { ...mildFaults, "stream stalled": 20 },
    breaks: "the gate",
    objection: /under the hold/,
  },
  {
    name: "window",
    without: "the shared window's lock",
    patches: [
      { file: "lib/services/engine/transaction/load-watch.ts", find: "order by meter_id for update", replace: "" },
    ],
    round: mildFaults,
    breaks: "a rule's limit holds",
    objection: /^the team .* had more than/,
  },
  {
    name: "family",
    without: "counting descendants' effects",
    patches: [{ file: "lib/domain/engine/rules/watch.ts", find: "this.setting.families.size === 0", replace: "true" }],
    round: mildFaults,
    breaks: "a rule's limit holds",
    objection: /^the family .* had more than/,
  },
  {
    name: "trip-hold",
    without: "a trip's second commit",
    patches: [{ file: "lib/services/engine/rules/place-holds.ts", find: "if (!scope) {", replace: "if (true) {" }],
    round: mildFaults,
    breaks: "a rule's limit holds",
    objection: /never got its hold/,
  },
  {
    name: "count-once",
    without: "counting an effect only once",
    patches: [
      { file: "lib/domain/engine/run/metering.ts", find: "effect.counted || effect.attempts > 0", replace: "false" },
    ],
    round: { ...mildFaults, "worker killed": 3 },
    breaks: "usage is true",
    objection: /as its effects/,
  },
  {
    name: "time-outs",
    without: "the database's time-outs",
    patches: [{ file: "db/drivers/postgres/pool.ts", find: "void this.watch(options.timeoutMs);", replace: ";" }],
    round: { "database silent": 1 },
    breaks: "Pause gets through",
    objection: /database silent/,
  },
  {
    name: "standby",
    without: "refusing a standby",
    // The server neither refuses to connect to one, nor drops a connection that turns out to be read-only.
    patches: [
      { file: "db/drivers/postgres/open.ts", find: 'target_session_attrs: "primary"', replace: "" },
      { file: "db/drivers/postgres/pool.ts", find: 'cause !== "read_only"', replace: "true" },
    ],
    round: { "address points at the standby": 1 },
    breaks: "Pause gets through",
    objection: /standby/,
  },
];
