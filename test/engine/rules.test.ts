import { describe, expect, test } from "vitest";
import { describeTrip } from "@/lib/domain/engine/rules/words";
import { getHold } from "@/lib/services/engine/holds/read";
import { releaseHold } from "@/lib/services/engine/holds/release";
import { createRule, editRule } from "@/lib/services/engine/rules/change";
import { placeTrippedHolds } from "@/lib/services/engine/rules/place-holds";
import { setPrice } from "@/lib/services/engine/rules/prices";
import { getRule, listRules } from "@/lib/services/engine/rules/read";
import { resumeTrip } from "@/lib/services/engine/rules/resume-trip";
import { tryRule } from "@/lib/services/engine/rules/try";
import { getRun } from "@/lib/services/engine/runs/read";
import { askGate } from "@/lib/services/engine/sessions/ask";
import { openSession } from "@/lib/services/engine/sessions/open";
import { endSessionEffect } from "@/lib/services/engine/sessions/report";
import { advanceClock } from "@/test/support/clock";
import { admittedUntilHeld, openEngineWithRules } from "@/test/support/rules";

const ana = { kind: "user", id: "ana", name: "Ana", role: "operator" };
const thinks = (inputTokens: number) => ({ model: "large", usage: { inputTokens, outputTokens: 0 } });

describe("repeats", () => {
  test("a new server observes loops, once for each run, and pauses nothing", async () => {
    const { caller, start, trips } = await openEngineWithRules();
    const [loops] = (await listRules(caller)).items;
    const [run] = await start();
    expect(await admittedUntilHeld(() => run.effect("mail", { to: "a" }), 12)).toBe(12);
    expect(await trips(loops.id)).toMatchObject([
      { mode: "observe", holdId: null, evidence: { value: 5, names: ["mail"] } },
    ]);
    expect(await run.read()).toMatchObject({ status: "running", repeating: { times: 12, names: ["mail"] } });
  });

  test("the fifth is held under an ordinary hold, and a resume allows four more", async () => {
    const { caller, rule, start, trips } = await openEngineWithRules();
    const { id } = await rule({ repeats: 5 });
    const [run] = await start();
    async function round() {
      await run.call("large", { ...thinks(1), result: Math.random() });
      return run.effect("mail", { to: "a" });
    }
    expect(await admittedUntilHeld(round)).toBe(4);
    await run.stop();
    const [{ holdId }] = await trips(id);
    expect(await getHold(caller, { holdId })).toMatchObject({
      source: "rule",
      scope: { runIds: [run.runId] },
      counts: { paused: 1 },
    });
    expect(await run.read()).toMatchObject({ status: "paused", heldEffects: 1, pause: { outcome: "clean" } });

    await releaseHold({ ...caller, actor: ana }, { holdId });
    await run.takeAgain();
    expect(await admittedUntilHeld(round)).toBe(4);
    expect((await getRule(caller, { ruleId: id })).trips).toMatchObject({ total: 2, paused: 2, resumedUnchanged: 1 });
  });

  test("a cycle trips as its last round ends, and exempting its tools lets it go on", async () => {
    const { caller, rule, start, trips } = await openEngineWithRules();
    const { id } = await rule({ repeats: 3 });
    const [run] = await start();
    const next = (index: number) => run.effect(["open", "edit", "undo"][index % 3], {});
    expect(await admittedUntilHeld(next)).toBe(8);
    await run.stop();
    const [trip] = await trips(id);
    expect(trip.evidence.names).toEqual(["open", "edit", "undo"]);
    expect(await resumeTrip(caller, { tripId: trip.id, except: trip.evidence.names })).toMatchObject({
      resumed: "exempt",
    });
    await run.takeAgain();
    expect(await admittedUntilHeld((index) => next(index + 2), 15)).toBe(15);
  });

  test("a run that only calls trips too, but not by paging or polling", async () => {
    const { caller, rule, start, trips } = await openEngineWithRules();
    const { id } = await rule({ repeats: 3 });
    const [stuck, byCursor, byState, poller] = await start(4);
    for (let round = 0; round < 4; round++) {
      await stuck.call("search", { details: { q: "a" } });
      await byCursor.call("list", { details: { page: round } });
      await byState.call("next page", { details: {}, result: round });
      await poller.call("status", { details: { job: 1 } });
      await poller.send({ type: "wait", key: `nap-${round}`, kind: "sleep", timeoutMs: 0 });
      await poller.send({ type: "wait_elapsed", key: `nap-${round}` });
    }
    await placeTrippedHolds(caller);
    expect(await trips(id)).toMatchObject([{ runId: stuck.runId, evidence: { value: 3 } }]);
    expect((await stuck.read()).status).toBe("pausing");
  });
});

describe("totals", () => {
  test("a family shares its head's limit, and a higher limit is for that run alone", async () => {
    const { caller, rule, start, spawnFrom, trips } = await openEngineWithRules();
    const { id } = await rule({ effects: 4, name: "pay" });
    const [parent, other] = await start(2);
    await parent.effect("pay", 1);
    await parent.effect("mail", 1);
    const child = await spawnFrom(parent);
    expect(await admittedUntilHeld((index) => child.effect("pay", index))).toBe(3);
    expect((await parent.read()).usage.effects).toBe(5);
    expect((await child.read()).usage.effects).toBe(3);
    await child.stop();
    await parent.stop();

    const [trip] = await trips(id);
    expect(trip.runId).toBe(parent.runId);
    await expect(resumeTrip(caller, { tripId: trip.id, limit: 4 })).rejects.toThrow("limit: the run is at 5");
    await resumeTrip(caller, { tripId: trip.id, limit: 10 });
    await child.takeAgain();
    expect(await admittedUntilHeld((index) => child.effect("pay", index))).toBe(6);
    expect(await admittedUntilHeld((index) => other.effect("pay", index))).toBe(4);
  });

  test.each([
    [10, 6],
    [5, 4],
    [2, 2],
  ])("a limit of 4 that is edited to %i while it has tripped lets %i more land", async (effects, more) => {
    const { caller, rule, start, trips } = await openEngineWithRules();
    const { id: ruleId } = await rule({ effects: 4 });
    const [run] = await start();
    const pay = (index: number) => run.effect("pay", index);
    await admittedUntilHeld(pay);
    await run.stop();
    await editRule(caller, { ruleId, when: { effects } });
    await resumeTrip(caller, { tripId: (await trips(ruleId))[0].id });
    await run.takeAgain();
    expect(await admittedUntilHeld(pay)).toBe(more);
    const renewal = effects === 10 ? "" : `, and it was allowed ${more} more after its last trip`;
    expect(describeTrip((await trips(ruleId))[0])).toContain(`The limit is ${effects}${renewal}.`);
  });

  test("an attached effect's usage counts if its outcome is unknown, and if its report is late", async () => {
    const { caller, rule, trips } = await openEngineWithRules();
    const { id, scope, when } = await rule({ costUsd: 3 });
    const { id: sessionId } = await openSession(caller, { agent: "coder", key: "a" });
    const ask = async (key) => (await askGate(caller, { sessionId, key, name: key })).effectId;
    const end = (effectId, outcome, usage?) => endSessionEffect(caller, { sessionId, effectId, outcome, usage });
    await end(await ask("unknown"), "unknown", { costUsd: 1 });
    const late = await ask("late");
    await end(late, "unknown");
    for (const _resent of [1, 2]) await end(late, "failed", { costUsd: 2 });
    expect((await getRun(caller, { runId: sessionId })).usage).toMatchObject({ costUsd: 3, effects: 2, errors: 2 });
    const evidence = { value: 3, names: ["late"] };
    expect(await trips(id)).toMatchObject([{ evidence }]);
    expect((await tryRule(caller, { scope, when })).trips).toMatchObject([{ evidence }]);
    expect((await tryRule(caller, { scope, when: { failures: 3 } })).trips).toEqual([]);
  });

  test("a trip holds effects before its hold stands, and calls in flight do not use up the next allowance", async () => {
    const { caller, rule, start, trips } = await openEngineWithRules();
    const { id } = await rule({ tokens: 100 });
    const [run] = await start();
    await run.call("large", thinks(100));
    await run.call("large", thinks(500));
    expect(await trips(id)).toMatchObject([{ holdId: null }]);
    expect(await run.effect("pay", 1)).toBe("held");
    await run.stop();
    await releaseHold(caller, { holdId: (await trips(id))[0].holdId });
    await run.takeAgain();
    await run.call("large", thinks(99));
    expect(await run.effect("pay", 1)).toBe("admitted");
    await run.call("large", thinks(1));
    expect(await run.effect("pay", 2)).toBe("held");
  });

  test("a shared limit pauses its scope, and forgets what has left its window", async () => {
    const { caller, db, rule, start, trips } = await openEngineWithRules();
    const scope = { agent: "refunds" };
    const { id } = await rule({ effects: 5, windowMs: 3_600_000 }, { scope });
    const runs = await start(3);
    const next = (index: number) => runs[index % 2].effect("pay", index);
    expect(await admittedUntilHeld(next, 4)).toBe(4);
    await advanceClock(db, "61 minutes");
    expect(await admittedUntilHeld(next)).toBe(5);
    expect(await runs[2].effect("mail", 1)).toBe("held");
    const [trip, ...more] = await trips(id);
    expect(more).toEqual([]);
    expect(await getHold(caller, { holdId: trip.holdId })).toMatchObject({ scope, counts: { total: 3 } });
  });

  test("a cost is null without a price, and a rule on it says that it cannot tell", async () => {
    const { caller, rule, start } = await openEngineWithRules();
    const { id: ruleId } = await rule({ costUsd: 1 });
    const [run] = await start();
    await run.call("think", { ...thinks(1_000_000), key: "first" });
    await run.call("think", { ...thinks(1_000_000), key: "first" });
    expect((await run.read()).usage).toMatchObject({ inputTokens: 1_000_000, costUsd: null, calls: 1, unpriced: 1 });
    expect((await getRule(caller, { ruleId })).problem).toContain('"large" has no price');
    expect(await run.effect("pay", 1)).toBe("admitted");

    await setPrice(caller, { model: "large", inputUsdPerMillion: 0.1, outputUsdPerMillion: 9 });
    for (let call = 0; call < 9; call++) await run.call("think", thinks(1_000_000));
    await run.effect("search", 1, { usage: { costUsd: 0.1 } });
    expect((await run.read()).usage.costUsd).toBe(1);
    expect((await getRule(caller, { ruleId })).problem).toBeNull();
    expect(await run.effect("pay", 2)).toBe("held");
  });
});

test("failures count while they run on, whatever the model says between them", async () => {
  const { rule, start } = await openEngineWithRules();
  await rule({ failures: 3 });
  const [run] = await start();
  async function fail(index: number) {
    await run.call("large", thinks(1));
    return run.effect("pay", index, { fails: true });
  }
  expect(await admittedUntilHeld(fail, 2)).toBe(2);
  await run.effect("pay", "works");
  expect(await admittedUntilHeld(fail)).toBe(3);
  expect((await run.read()).usage).toMatchObject({ errors: 5, effects: 6 });
});

test("a rule that this server cannot read holds nothing, says so once, and can be mended", async () => {
  const { caller, query, rule, start } = await openEngineWithRules();
  const { id: ruleId } = await rule({ effects: 1 });
  await query(`update rules set condition = '{"mood": 1}' where id = '${ruleId}'`);
  const [run] = await start();
  expect(await admittedUntilHeld((index) => run.effect("pay", index), 3)).toBe(3);
  expect((await getRule(caller, { ruleId })).problem).toContain("cannot read");
  expect(await query("select from events where type = 'rule.unevaluable'")).toHaveLength(1);
  expect(await editRule(caller, { ruleId, when: { effects: 1 } })).toMatchObject({ problem: null });
  expect(await run.effect("pay", "more")).toBe("held");
});

test("a bad rule is refused by field", async () => {
  const { caller } = await openEngineWithRules();
  const sound = { name: "Limit", scope: { all: true }, when: { repeats: 5 }, mode: "pause" };
  for (const [path, change] of [
    ["when", { when: {} }],
    ["when", { when: { tokens: 1, effects: 1 } }],
    ["when.repeats", { when: { repeats: 1 } }],
    ["when.costUsd", { when: { costUsd: -1 } }],
    ["when.windowMs", { when: { repeats: 5, windowMs: 60_000 } }],
    ["when.name", { when: { effects: 1, name: "mail" }, scope: { effect: "pay" } }],
    ["scope", { scope: { allProjects: true } }],
    ["scope.effect", { when: { tokens: 1 }, scope: { effect: "pay" } }],
    ["mode", { mode: "kill" }],
    ["name", { name: " " }],
  ])
    await expect(createRule(caller, { ...sound, ...change })).rejects.toThrow(new RegExp(`^${path}: `));
});

test("trying a rule finds the trips that it made as it observed", async () => {
  const { caller, rule, start, spawnFrom, trips } = await openEngineWithRules();
  const conditions = [
    ...[
      { repeats: 3 },
      { tokens: 50 },
      { costUsd: 0.5 },
      { effects: 4 },
      { effects: 2, name: "mail" },
      { failures: 2 },
    ],
    ...[
      { tokens: 120, windowMs: 3_600_000 },
      { effects: 9, windowMs: 3_600_000 },
    ],
  ];
  const made = [];
  for (const when of conditions) made.push(await rule(when, { mode: "observe" }));
  const runs = await start(2);
  runs.push(await spawnFrom(runs[0]));
  for (let round = 0; round < 4; round++) {
    for (const [index, run] of runs.entries()) {
      await run.call("large", { usage: { inputTokens: 10 + 5 * index, costUsd: 0.1 } });
      await run.effect(index === 1 ? "mail" : "pay", index === 0 ? round : "same", { fails: index === 2 });
    }
  }
  for (const { id, scope, when } of made) {
    const real = (await trips(id)).map(({ runId, agent, createdAt, evidence }) => ({
      runId,
      agent,
      at: createdAt,
      evidence,
    }));
    expect(real).not.toEqual([]);
    expect((await tryRule(caller, { scope, when })).trips).toEqual(real);
  }
});

test("a try reads across the ids that a restore skips, and says what version 0.1.0 did not record", async () => {
  const { caller, query, start } = await openEngineWithRules();
  const [run] = await start();
  const pay = () => run.effect("pay", 1);
  await admittedUntilHeld(pay, 3);
  await query("select setval('events_id_seq', 400000000)");
  await pay();
  const tried = (when) => tryRule(caller, { scope: { all: true }, when });
  expect(await tried({ effects: 3 })).toMatchObject({ tripCount: 1, caveats: [] });
  await query("update operations set counted = false");
  expect((await tried({ repeats: 9 })).caveats).toEqual([expect.stringContaining("did not look for loops")]);
});
