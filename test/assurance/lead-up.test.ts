import { sql } from "drizzle-orm";
import { describe, expect, test } from "vitest";
import { reviewOperations } from "@/lib/contract/assurance/reviews";
import { describeActivity, ruleAdviceOf } from "@/lib/domain/assurance/reviews/lead-up/words";
import { getReview, getReviewAsMarkdown } from "@/lib/services/assurance/reviews/get";
import { reportKeeper } from "@/lib/services/assurance/reviews/keep-reports";
import { placeHold } from "@/lib/services/engine/holds/place";
import { createRule, editRule } from "@/lib/services/engine/rules/change";
import { listRules } from "@/lib/services/engine/rules/read";
import { intent } from "@/test/support/bare-worker";
import { advanceClock } from "@/test/support/clock";
import { admittedUntilHeld, openEngineWithRules } from "@/test/support/rules";

async function openReviews() {
  const engine = await openEngineWithRules();
  const { caller } = engine;
  return {
    ...engine,
    async press(scope, stopping = []) {
      const { id: holdId } = await placeHold(caller, { scope });
      await engine.sync();
      for (const run of stopping) await run.stop();
      return getReview(caller, { holdId });
    },
  };
}

describe("a review's lead-up", () => {
  test("leads with a runaway that a rule only observed, and outlasts the events", async () => {
    const { db, caller, start, press } = await openReviews();
    const [run, bystander] = await start(2);
    await bystander.effect("mail", {});
    const usage = { inputTokens: 92_025, costUsd: 0.25 };
    for (let round = 0; round < 163; round++) {
      if (round === 162) await advanceClock(db, "4 minutes");
      await run.call("<search>", { details: { q: "a-secret" }, usage });
    }
    const review = await press({ runIds: [run.runId] }, [run]);
    const { leadUp, hold } = reviewOperations.getReview.answer.parse(review);
    expect(review).toMatchObject({ outcome: "warnings", findings: [{ code: "runaway", runs: 1 }] });
    expect(review.draftSummary).toMatch(/^Before the pause, run \w+ of refunds .* 163 times .* 15,000,075 tokens/);
    expect(leadUp).toMatchObject({
      runs: 1,
      tools: [{ name: "<search>", usage: { calls: 163, costUsd: 40.75 } }],
      firstSign: { kind: "trip", runId: run.runId },
      offer: { kind: "enforce", rule: { name: "Loops" }, after: { calls: 158, costUsd: 39.5 } },
    });
    expect(leadUp.firstSignToHoldMs).toBeGreaterThan(240_000);
    expect(JSON.stringify(review)).not.toContain("a-secret");

    await reportKeeper()(caller);
    await db.orm.execute(sql`delete from events`);
    expect((await getReview(caller, { holdId: hold.id })).leadUp).toEqual(leadUp);
    const markdown = await getReviewAsMarkdown(caller, { holdId: hold.id });
    expect(markdown).toContain("| refunds | \\<search\\> | 163 | 0 | 15,000,075 | $40.75 | 0 |");
    expect(markdown).toContain(`/rules?rule=${leadUp.offer.ruleId})`);
  });

  test("offers a new rule, which then holds just what the review said, and is named as the hold's cause", async () => {
    const { db, caller, start, press, trips } = await openReviews();
    await db.orm.execute(sql`delete from rules`);
    const [run, other, next] = await start(3);
    const pay = (payer) => payer.effect("pay", { order: 1 }, { usage: { costUsd: 2 } });
    for (let round = 0; round < 9; round++) await pay(run);
    await pay(other);
    const { leadUp } = await press({ runIds: [run.runId, other.runId] });
    expect(leadUp).toMatchObject({
      landed: { effects: 10, costUsd: 20 },
      firstSign: { kind: "loop", beganEarlier: false },
      offer: { kind: "add", trippedAt: leadUp.firstSign.at, after: { effects: 5, costUsd: 10 } },
    });

    const draft = JSON.parse(new URLSearchParams(ruleAdviceOf(leadUp).path.split("?")[1]).get("draft"));
    const { id: ruleId } = await createRule(caller, { ...draft, mode: "pause" });
    expect(await admittedUntilHeld(() => pay(next))).toBe(9 - 5);
    const [{ holdId }] = await trips(ruleId);
    const caught = await getReview(caller, { holdId });
    expect(caught.leadUp).toMatchObject({ caughtBy: { ruleId }, offer: null, firstSignToHoldMs: 0 });
    expect(caught.leadUp.signs).toMatchObject([{ kind: "trip" }]);
  });

  test("counts an effect that lands during the pause, and says until then that it may", async () => {
    const { caller, start, press } = await openReviews();
    const [run] = await start();
    await run.effect("pay", 1, { usage: { costUsd: 2 } });
    const { operationId } = await run.send({ ...intent("last"), label: "pay" });
    const { hold, leadUp } = await press({ runIds: [run.runId] });
    expect(describeActivity(leadUp)).toContain("at a cost of $2.00. 1 effect from before the hold may still land.");
    await reportKeeper()(caller);

    await run.send({
      type: "effect_ended",
      operationId,
      outcome: { value: "1" },
      durationMs: 1,
      usage: { costUsd: 2 },
    });
    expect((await getReview(caller, { holdId: hold.id })).leadUp).toMatchObject({
      inFlight: 0,
      landed: { effects: 2, costUsd: 4 },
    });
  });

  test("sees only its scope and its 15 minutes, and offers nothing without a sign", async () => {
    const { db, start, press } = await openReviews();
    const [quiet, failing] = await start(2);
    for (let round = 0; round < 5; round++) await quiet.effect("mail", {});
    await advanceClock(db, "16 minutes");
    await quiet.effect("file", {});
    for (let order = 0; order < 6; order++) await failing.effect("pay", { order }, { fails: true });

    const { leadUp, findings, draftSummary } = await press({ effect: "file" });
    expect(leadUp).toMatchObject({ usage: { effects: 1, costUsd: null }, firstSign: null, offer: null });
    expect([findings, draftSummary]).toEqual([[], expect.not.stringContaining("runaway")]);
    expect((await press({ all: true })).leadUp).toMatchObject({
      usage: { effects: 7, errors: 6 },
      landed: { effects: 1 },
      signs: [{ kind: "failures", runId: failing.runId, text: '6 operations failed in a row, the last at "pay".' }],
      offer: { rule: { scope: { agent: "refunds" }, when: { failures: 5 } }, after: { effects: 1 } },
    });
  });

  test("finds a run that spends far more than its agent's completed runs, and offers a limit that stops it", async () => {
    const { db, caller, start, spawnFrom, press, trips } = await openReviews();
    const think = (run, inputTokens) => run.call("think", { usage: { inputTokens } });
    const [run, heavy, next, ...peers] = await start(8);
    const child = await spawnFrom(run);
    for (const peer of peers) await think(peer, 28_000);
    await think(heavy, 290_000);
    for (let round = 0; round < 15; round++) await think(round % 2 ? run : child, 100_000);
    const complete = (some) =>
      db.orm.execute(sql`update runs set status = 'completed', finished_at = now(), worker_id = null
        where id in ${some.map(({ runId }) => runId)}`);
    await complete(peers.slice(1));
    expect((await press({ runIds: [run.runId] })).leadUp).toMatchObject({ signs: [], offer: null });

    await complete(peers.slice(0, 1));
    const { leadUp, findings } = await press({ runIds: [run.runId, heavy.runId] });
    expect(findings).toMatchObject([{ code: "runaway" }]);
    expect(leadUp.signs).toHaveLength(1);
    expect(leadUp).toMatchObject({
      firstSign: {
        kind: "spending",
        runId: run.runId,
        beganEarlier: false,
        text: "It used 1,500,000 tokens. Of this agent's latest 5 completed runs that used any, 5 used at most 28,000 tokens.",
      },
      offer: { rule: { when: { tokens: 300_000 } }, trippedAt: leadUp.firstSign.at, after: { inputTokens: 1_200_000 } },
    });
    const { id: ruleId } = await createRule(caller, { ...leadUp.offer.rule, mode: "pause" });
    for (let round = 0; round < 3; round++) await think(next, 100_000);
    expect(await trips(ruleId)).toMatchObject([{ runId: next.runId }]);
  });

  test("goes by the rules as they are: an exempt loop is no sign, and an edited rule is not said to have tripped", async () => {
    const { caller, start, press } = await openReviews();
    const [looping, polling] = await start(2);
    for (let round = 0; round < 12; round++) await looping.effect("mail", {});
    const [{ id: ruleId }] = (await listRules(caller)).items;
    await editRule(caller, { ruleId, when: { repeats: 50, except: ["poll"] } });
    for (let round = 0; round < 9; round++) await polling.effect("poll", {});
    const { leadUp } = await press({ all: true });
    expect(leadUp).toMatchObject({ runsWithSigns: 1, offer: { kind: "add", rule: { when: { repeats: 5 } } } });
  });

  test("does not time a run that came to a held effect later", async () => {
    const { caller, start, press } = await openReviews();
    const [run] = await start();
    const { hold } = await press({ effect: "mail" });
    await run.effect("mail");
    await run.stop();
    expect((await getReview(caller, { holdId: hold.id })).draftSummary).toMatch(
      /Stopping any runs that were already at the effect took .* The hold has covered one run, counting any that came/,
    );
  });

  test("reads a bounded number of operations, and says that it did", async () => {
    const { db, start, press } = await openReviews();
    const [run] = await start();
    await run.call("read");
    await db.orm.execute(sql`insert into events (at, type, run_id, data)
      select at, type, run_id, data from events, generate_series(1, 50000) where type = 'operation.ended'`);
    expect((await press({ all: true })).leadUp).toMatchObject({ isCut: true, usage: { calls: 50_000 } });
  });
});
