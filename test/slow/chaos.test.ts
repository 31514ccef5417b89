import { beforeAll, expect, test } from "vitest";
import { findBreaches } from "@/chaos/check";
import { faultNames } from "@/chaos/faults";
import { plans } from "@/chaos/plans";
import { keepEvidence } from "@/chaos/report";
import { runChaos } from "@/chaos/run";

const seed = "npm test";
let evidence = null;

beforeAll(async () => {
  evidence = await runChaos({ ...plans.short, seed });
}, 400_000);

test("every guarantee holds, and every run settles, under every kind of fault", () => {
  const breaches = findBreaches(evidence);
  const where = `The evidence is in ${keepEvidence(seed, evidence, breaches)}`;
  expect(Object.values(breaches).flat(), where).toEqual([]);
  expect(new Set(evidence.faults)).toEqual(new Set(faultNames));
});

/** An effect that landed in the ordinary way, in a run that completed. */
function someEffect({ attempts, events, runs }) {
  const eventOf = (type, { runId, entry, key }) =>
    events.find(
      (event) => event.type === type && event.runId === runId && event.data.label === entry && event.data.key === key,
    );
  const attempt = attempts.find(
    (attempt) =>
      attempt.key === "plain" &&
      eventOf("operation.ended", attempt)?.data.status === "succeeded" &&
      runs.find(({ id }) => id === attempt.runId).status === "completed",
  );
  return { attempt, admission: eventOf("operation.started", attempt) };
}

function holdAround({ diary }, { askedAt, at }) {
  diary.holds.set("forged", { scope: { all: true }, acknowledgedAt: askedAt - 1, releaseAskedAt: at + 1 });
}

const forgeries = {
  "the gate": (forged, { attempt }) => holdAround(forged, attempt),
  "paused is a fact"(forged, { attempt }) {
    holdAround(forged, attempt);
    forged.diary.sightings.push({ id: attempt.runId, status: "paused", holdIds: ["forged"], seenAt: attempt.askedAt });
  },
  "no finished work is lost or done again": (_, { attempt }) => Object.assign(attempt, { plan: "another" }),
  "one owner": (_, { admission }) => Object.assign(admission.data, { label: "intruder/1" }),
  "no guessing": ({ attempts }, { attempt }) => attempts.push(attempt),
  "nothing hangs unseen": ({ diary }) => diary.sightings.push({ pausingSince: 0, askedOn: 60_000, overdue: null }),
  "everything is on the record": ({ events }, { admission }) => events.splice(events.indexOf(admission), 1),
  "every run settles": ({ runs }) => Object.assign(runs[0], { status: "pausing" }),
};

test.for(Object.keys(forgeries))("the check of '%s' objects to evidence of its breach", (guarantee) => {
  const forged = structuredClone(evidence);
  forgeries[guarantee](forged, someEffect(forged));
  expect(findBreaches(forged)[guarantee]).not.toEqual([]);
});
