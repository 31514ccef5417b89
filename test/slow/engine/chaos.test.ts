import { beforeAll, expect, test } from "vitest";
import { findBreaches } from "@/chaos/check";
import { faultNames } from "@/chaos/faults";
import { plans } from "@/chaos/plans";
import { keepEvidence, tallyOf } from "@/chaos/report";
import { runChaos } from "@/chaos/run";
import { findPython } from "@/test/support/python";

const seed = "npm test";
let evidence = null;

beforeAll(async () => {
  evidence = await runChaos({ ...plans.short, seed, python: await findPython() });
}, 400_000);

test("every guarantee holds, and every run settles, under every kind of fault", () => {
  const breaches = findBreaches(evidence);
  const where = `The evidence is in ${keepEvidence(seed, evidence, breaches)}`;
  expect(Object.values(breaches).flat(), where).toEqual([]);
  expect(new Set(evidence.faults)).toEqual(new Set(faultNames));
});

test("the run gives the checks of trust, caught errors, attached runs, rules and usage something to judge", () => {
  const tally = tallyOf(evidence);
  for (const name of [
    "verdicts of trusted",
    "resumes that got stuck",
    "payments hung up on",
    "  their effects that landed",
    "trips that pause",
    "tokens counted",
  ])
    expect(tally[name], name).toBeGreaterThan(0);
});

/** An effect that landed in the ordinary way, in a run that completed. */
function someEffect({ attempts, events, runs }) {
  const eventOf = (type, { runId, stepCall, key }) =>
    events.find(
      (event) =>
        event.type === type && event.runId === runId && event.data.label === stepCall && event.data.key === key,
    );
  const attempt = attempts.find(
    (attempt) =>
      attempt.key === "plain" &&
      eventOf("operation.ended", attempt)?.data.status === "succeeded" &&
      runs.find(({ id }) => id === attempt.runId).status === "completed",
  );
  return { attempt, admission: eventOf("operation.started", attempt) };
}

function holdAround({ observations }, { askedAt, at }) {
  observations.holds.set("forged", {
    scope: { all: true },
    acknowledgedAt: askedAt - 1,
    releaseAskedAt: at + 1,
    sightings: [],
  });
}

const later = (time: string, ms: number) => new Date(Date.parse(time) + ms).toISOString();

/** Makes the effect's worker lose it in flight, and gives the event that says so. */
function orphan({ events }, { admission }) {
  const end = events.find(
    ({ id, type, data }) =>
      id > admission.id && type === "operation.ended" && data.operationId === admission.data.operationId,
  );
  return Object.assign(end, { type: "effect.unknown" });
}

/** A look that was asked for just after the event was streamed, and answered at once. */
const justAfter = ({ id, at }) => ({ afterEventId: id, seenOn: Date.parse(at), seenAt: Number.POSITIVE_INFINITY });

const cleanlyPaused = (id: string, event) => ({
  id,
  status: "paused",
  holdIds: [],
  doubts: [],
  isClean: true,
  ...justAfter(event),
});

const answerToSomeHold = ({ observations }) =>
  [...observations.holds.values()].find(({ idempotencyKey }) => idempotencyKey).sightings[0];

const ofDrilledAgent = ({ events, runs }, wanted: string) =>
  events.find(({ type, runId }) => type === wanted && runs.find(({ id }) => id === runId).agent === "drilled-0");

function trustedAfter(forged, type: string) {
  forged.observations.verdicts.push({
    agent: "drilled-0",
    verdict: "trusted",
    ...justAfter(ofDrilledAgent(forged, type)),
  });
}

/** The outermost ancestor, which carries the family's team. */
function rootOf({ runs }, runId: string) {
  const run = runs.find(({ id }) => id === runId);
  return run.parentId ? rootOf({ runs }, run.parentId) : run;
}

/** Puts the effect's run in a team, and has it do a thousand more effects just before that one. */
const overspendIn =
  (team: string) =>
  (forged, { attempt, admission }) => {
    forged.observations.runs.get(rootOf(forged, attempt.runId).id).team = team;
    for (let count = 0; count < 1000; count++) {
      const key = `forged:${count}`;
      forged.events.splice(forged.events.indexOf(admission), 0, { ...admission, data: { ...admission.data, key } });
      forged.attempts.push({ ...attempt, key });
    }
  };

/** A trip of the shared limit, and then these events of its hold, before anything else has happened. */
const tripAtFirst =
  (...types: string[]) =>
  (forged, { attempt, admission }) => {
    forged.observations.runs.get(rootOf(forged, attempt.runId).id).team = "green";
    const data = { tripId: "forged", ruleName: "green", mode: "pause", scope: { runIds: [] } };
    forged.events.unshift(
      ...["rule.tripped", ...types].map((type) => ({ ...admission, holdId: "forged", type, data })),
    );
  };

/** Makes the effect a payment, and holds payments while it happens. */
function holdPaymentAround(forged, attempt) {
  holdAround(forged, Object.assign(attempt, { order: "forged" }));
  return Object.assign(forged.observations.holds.get("forged"), { scope: { effect: "payment" } });
}

/** The guarantee, the words of the objection, and the forgery that must bring it. */
const forgeries = [
  ["the gate", "under the hold", (forged, { attempt }) => holdAround(forged, attempt)],
  [
    "paused is a fact",
    "was shown as paused",
    (forged, { attempt }) => {
      holdAround(forged, attempt);
      forged.observations.sightings.push({
        id: attempt.runId,
        status: "paused",
        holdIds: ["forged"],
        seenAt: attempt.askedAt,
      });
    },
  ],
  [
    "paused is a fact",
    'forged" open',
    ({ events }, { admission }) => {
      const forge = (type, data) => ({ ...admission, holdId: "forged", type, data });
      const stop = forge("pause.stopped", { pauseId: "forged", outcome: "clean", totalMs: 1 });
      const start = forge("operation.started", { ...admission.data, key: "forged" });
      events.splice(events.indexOf(admission), 0, start, forge("hold.placed", { scope: { all: true } }), stop);
    },
  ],
  [
    "paused is a fact",
    "no doubt of its own unknown effect",
    (forged, effect) => forged.observations.sightings.push(cleanlyPaused(effect.attempt.runId, orphan(forged, effect))),
  ],
  [
    "paused is a fact",
    "no doubt of a descendant's unknown effect",
    (forged, effect) => {
      const ancestor = forged.runs.find(({ agent }) => agent === "drilled-0");
      Object.assign(
        forged.runs.find(({ id }) => id === effect.attempt.runId),
        { parentId: ancestor.id },
      );
      forged.observations.sightings.push(cleanlyPaused(ancestor.id, orphan(forged, effect)));
    },
  ],
  [
    "paused is a fact",
    "was shown as stopped with no doubt",
    (forged, effect) => {
      const unknown = orphan(forged, effect);
      holdAround(forged, effect.attempt);
      Object.assign(
        forged.runs.find(({ id }) => id === unknown.runId),
        { finishedAt: null },
      );
      forged.observations.holds
        .get("forged")
        .sightings.push({ stoppedAt: unknown.at, inDoubt: 0, ...justAfter(unknown) });
    },
  ],
  ["no finished work is lost or done again", "a plan", (_, { attempt }) => Object.assign(attempt, { plan: "another" })],
  [
    "no finished work is lost or done again",
    "was never paid",
    ({ observations, runs }) => {
      const { id } = runs.find(({ id, status }) => status === "completed" && observations.runs.get(id)?.input);
      observations.runs.get(id).input.payments.push({ step: 99, kind: "plain", onError: "repeat" });
    },
  ],
  ["one owner", "a write by", (_, { admission }) => Object.assign(admission.data, { label: "intruder/1" })],
  ["no guessing", "landed 2 times", ({ attempts }, { attempt }) => attempts.push(attempt)],
  [
    "no guessing",
    "the order",
    ({ attempts }) => {
      const paid = attempts.find(({ order, outcome }) => order && outcome === "landed");
      attempts.push({ ...paid, key: `${paid.key}0`, idempotencyKey: "another" });
    },
  ],
  ["no guessing", "did not become unknown", (_, { attempt }) => Object.assign(attempt, { answered: false })],
  [
    "no guessing",
    "an admission that had been given up",
    (forged, effect) => Object.assign(effect.attempt, { beganOn: Date.parse(orphan(forged, effect).at) + 60_000 }),
  ],
  [
    "nothing hangs unseen",
    "not shown as overdue",
    ({ observations }) => observations.sightings.push({ pausingSince: 0, askedOn: 60_000, overdue: null }),
  ],
  [
    "everything is on the record",
    "its admission is not in the log",
    ({ events }, { admission }) => events.splice(events.indexOf(admission), 1),
  ],
  ["everything is on the record", "differs from what was streamed", ({ streamed }) => streamed.splice(10, 1)],
  [
    "a hold's time is true",
    "leaves out",
    (forged) =>
      Object.assign(answerToSomeHold(forged), { requestedAt: later(answerToSomeHold(forged).createdAt, 60_000) }),
  ],
  [
    "a hold's time is true",
    "before its last run stopped",
    (forged) => Object.assign(answerToSomeHold(forged), { stoppedAt: later(answerToSomeHold(forged).createdAt, -10) }),
  ],
  [
    "a hold's time is true",
    "its caller was not waiting",
    (forged) => Object.assign(answerToSomeHold(forged), { seenOn: 0 }),
  ],
  ["trusted is true", "was blocked", (forged) => trustedAfter(forged, "run.blocked")],
  ["trusted is true", "had an unresolved failed resume", (forged) => trustedAfter(forged, "run.killed")],
  [
    "trusted is true",
    "no failed resume is on record",
    (forged) => forged.events.splice(forged.events.indexOf(ofDrilledAgent(forged, "resume.failed")), 1),
  ],
  ["the gate", "reached the ledger under the hold forged", (forged, { attempt }) => holdPaymentAround(forged, attempt)],
  [
    "the gate",
    "was admitted under the hold forged",
    ({ events }, { admission }) => {
      const data = { scope: { effect: admission.data.label } };
      events.splice(events.indexOf(admission), 0, { ...admission, type: "hold.placed", holdId: "forged", data });
    },
  ],
  [
    "paused is a fact",
    "on that effect was shown as stopped",
    (forged, { attempt, admission }) =>
      holdPaymentAround(forged, attempt).sightings.push({
        stoppedAt: admission.at,
        inDoubt: 0,
        seenAt: attempt.askedAt,
      }),
  ],
  ["a rule's limit holds", "had more than its 5 effects admitted", overspendIn("red")],
  ["a rule's limit holds", "the team green had more than", overspendIn("green")],
  ["a rule's limit holds", "the team green had used up its allowance", overspendIn("green")],
  ["a rule's limit holds", "after only 0 of", tripAtFirst("hold.placed", "hold.released")],
  ["a rule's limit holds", "never got its hold", tripAtFirst()],
  ["usage is true", "as its calls", (forged, { attempt }) => rootOf(forged, attempt.runId).usage.calls++],
  ["each language does work", "landed 0 effects", (forged) => Object.assign(forged, { attempts: [] })],
  ["usage is true", "the agent", ({ usageByAgent }) => usageByAgent[0].total.inputTokens++],
  [
    "Pause gets through",
    "failed to take a Pause",
    ({ observations }) => Object.assign(observations.probes[0], { gotThrough: false }),
  ],
  ["every run settles", "was left pausing", ({ runs }) => Object.assign(runs[0], { status: "pausing" })],
];

test.for(forgeries)("the check '%s' objects to forged evidence: %s", ([guarantee, words, forge]) => {
  const forged = structuredClone(evidence);
  forge(forged, someEffect(forged));
  expect(findBreaches(forged)[guarantee]).toContainEqual(expect.stringContaining(words));
});
