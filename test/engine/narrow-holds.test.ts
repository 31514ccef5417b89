import { expect, test } from "vitest";
import { insertHold } from "@/lib/services/engine/holds/insert";
import { placeHold } from "@/lib/services/engine/holds/place";
import { getHold } from "@/lib/services/engine/holds/read";
import { releaseHold } from "@/lib/services/engine/holds/release";
import { releaseDueHolds } from "@/lib/services/engine/holds/release-due";
import { advanceRun } from "@/lib/services/engine/runs/advance";
import { getRun, listRuns } from "@/lib/services/engine/runs/read";
import { askGate } from "@/lib/services/engine/sessions/ask";
import { openSession } from "@/lib/services/engine/sessions/open";
import { getSession } from "@/lib/services/engine/sessions/read";
import { endSessionEffect } from "@/lib/services/engine/sessions/report";
import { transact } from "@/lib/services/engine/transaction/transact";
import { intent } from "@/test/support/bare-worker";
import { advanceClock } from "@/test/support/clock";
import { admittedUntilHeld, openEngineWithRules } from "@/test/support/rules";

const mail = { scope: { effect: "mail" } };
const ended = ({ operationId }, outcome = { value: "1" }) => ({
  type: "effect_ended",
  operationId,
  outcome,
  durationMs: 1,
});

test("a hold on an effect stops each run when it gets there, and nothing else", async () => {
  const { db, caller, start, spawnFrom } = await openEngineWithRules();
  const [early] = await start();
  const hold = await placeHold(caller, mail);
  const holdId = hold.id;
  expect(hold).toMatchObject({ counts: { total: 0 }, attemptsInFlight: 0 });
  const [late] = await start();
  const child = await spawnFrom(early);
  await advanceClock(db, 3_600_000);
  for (const run of [early, late, child]) expect(await run.effect("search")).toBe("admitted");

  expect(await early.effect("mail")).toBe("held");
  expect(await early.effect("search")).toBe("held");
  expect(await getHold(caller, { holdId })).toMatchObject({ counts: { pausing: 1 }, stoppedAt: hold.stoppedAt });
  await early.stop();
  expect(await early.read()).toMatchObject({ status: "paused", holdIds: [holdId], pause: { overdue: false } });
  expect(await child.effect("search")).toBe("admitted");
  // An effect with no label goes by its key.
  expect((await late.send(intent("mail"))).type).toBe("held");
  await late.stop();
  expect(await getHold(caller, { holdId })).toMatchObject({
    counts: { total: 2, paused: 2 },
    overBudget: 0,
    stoppedAt: hold.stoppedAt,
  });

  await releaseHold(caller, { holdId, runIds: [late.runId] });
  await late.takeAgain();
  expect(await late.effect("mail")).toBe("admitted");
  expect((await early.read()).status).toBe("paused");
  // A hold on the whole run must still wait for its child.
  const whole = await placeHold(caller, { scope: { runIds: [early.runId] } });
  expect((await early.read()).status).toBe("pausing");
  await child.stop();
  for (const id of [whole.id, holdId]) await releaseHold(caller, { holdId: id });
  await early.takeAgain();
  expect(await early.effect("mail")).toBe("admitted");
});

test("it waits for attempts that are in flight, and is in doubt for those that may still land", async () => {
  const { caller, start, sync } = await openEngineWithRules();
  const [flying, timedOut, other] = await start(3);
  const admission = await flying.send(intent("mail"));
  const timeout = { error: '{"name":"TimeoutError","message":"timed out"}' };
  await timedOut.send({ ...ended(await timedOut.send(intent("mail")), timeout), maybePerformed: "It timed out" });
  await other.send(intent("search"));

  const hold = await placeHold(caller, mail);
  expect(hold).toMatchObject({ counts: { total: 2, pausing: 2 }, attemptsInFlight: 1, stoppedAt: null });
  await sync();
  await timedOut.stop();
  await flying.send(ended(admission));
  await flying.stop();
  expect(await getHold(caller, { holdId: hold.id })).toMatchObject({
    counts: { total: 2, paused: 2 },
    attemptsInFlight: 0,
    inDoubt: 1,
    stoppedAt: expect.any(String),
  });
  expect(await other.read()).toMatchObject({ status: "running", holdIds: [] });
});

test("neither an expired admission nor an advance gets past it, and a ramp ends it", async () => {
  const { caller, start } = await openEngineWithRules();
  const [run] = await start();
  const { operationId } = await run.send(intent("mail"));
  const { id: holdId } = await placeHold(caller, mail);
  expect((await run.send({ type: "admission_expired", operationId })).type).toBe("held");
  await run.stop();
  await advanceRun(caller, { runId: run.runId });
  await run.takeAgain();
  expect((await run.send(intent("mail"))).type).toBe("held");
  await run.stop();

  await releaseHold(caller, { holdId, runsPerSecond: 1 });
  await releaseDueHolds(caller);
  await run.takeAgain();
  expect((await run.send(intent("mail"))).type).toBe("admitted");
});

test("an attached run is held only if it fits the agent, the labels and the effect", async () => {
  const { caller, sync } = await openEngineWithRules();
  const open = async (agent, team) => (await openSession(caller, { agent, key: team, labels: { team } })).id;
  const ask = (sessionId, name) => askGate(caller, { sessionId, key: name, name });
  const [fits, ...others] = [await open("coder", "a"), await open("coder", "b"), await open("tester", "a")];
  const narrowed = { agent: "coder", labels: { team: "a" } };
  const { id: holdId } = await placeHold(caller, { scope: { ...narrowed, effect: "mail" } });
  for (const id of others) expect((await ask(id, "mail")).decision).toBe("admitted");
  const { effectId } = await ask(fits, "search");
  await endSessionEffect(caller, { sessionId: fits, effectId, outcome: "succeeded" });
  expect((await getSession(caller, { sessionId: fits })).open).toBe(true);

  expect((await ask(fits, "mail")).decision).toBe("held");
  expect(await getSession(caller, { sessionId: fits })).toMatchObject({ open: false, status: "paused" });
  await releaseHold(caller, { holdId });
  await sync();
  expect((await ask(fits, "mail")).decision).toBe("admitted");

  expect((await placeHold(caller, { scope: narrowed })).counts.total).toBe(1);
  for (const runId of others) expect((await getRun(caller, { runId })).status).toBe("running");
});

test("a shared limit on an effect holds that effect, and lets other work go on", async () => {
  const { caller, rule, start, trips } = await openEngineWithRules();
  const { id } = await rule({ effects: 3, windowMs: 600_000 }, mail);
  const [first, second, third] = await start(3);
  expect(await admittedUntilHeld((index) => first.effect("mail", index))).toBe(3);
  await first.stop();
  expect(await second.effect("search")).toBe("admitted");
  expect(await third.effect("mail")).toBe("held");
  const [{ holdId }, ...more] = await trips(id);
  expect(more).toEqual([]);
  expect(await getHold(caller, { holdId })).toMatchObject({ ...mail, counts: { paused: 1, pausing: 1 } });
});

test("the attached run that trips a shared limit on an effect waits at it under the hold", async () => {
  const { caller, rule } = await openEngineWithRules();
  await rule({ effects: 1, windowMs: 600_000 }, mail);
  const { id: sessionId } = await openSession(caller, { agent: "coder", key: "a" });
  const { effectId } = await askGate(caller, { sessionId, key: "first", name: "mail" });
  await endSessionEffect(caller, { sessionId, effectId, outcome: "succeeded" });
  expect((await askGate(caller, { sessionId, key: "second", name: "mail" })).decision).toBe("held");
  expect(await getRun(caller, { runId: sessionId })).toMatchObject({ status: "paused", heldEffects: 1 });
});

test("a label that cannot be stored as it is gets held by the name that is shown for it", async () => {
  const { caller, start } = await openEngineWithRules();
  const [run] = await start();
  await placeHold(caller, { scope: { effect: "mail \ufffd" } });
  expect(await run.effect("mail 😀".slice(0, -1))).toBe("held");
});

test("a parent that was paused at an effect is pausing as soon as a hold on its whole family commits", async () => {
  const { caller, start, spawnFrom } = await openEngineWithRules();
  const [parent] = await start();
  const child = await spawnFrom(parent);
  await placeHold(caller, mail);
  expect(await parent.effect("mail")).toBe("held");
  await parent.stop();
  expect((await child.send(intent("search"))).type).toBe("admitted");
  const listed = async (status) => (await listRuns(caller, { status })).items.map(({ id }) => id);
  expect(await listed("paused")).toEqual([parent.runId]);

  // The hold has committed, and has yet to reach any run's row.
  const placedBy = { kind: "system", id: "test", name: "Test" };
  const hold = { scope: { all: true }, reason: null, source: "api", placedBy, endsAt: null };
  await transact(caller, "exclusive", (unit) => insertHold(unit, hold));
  expect(await parent.read()).toMatchObject({ status: "pausing" });
  expect(await listed("paused")).toEqual([]);
  expect(await listed("pausing")).toContain(parent.runId);
});
