import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { queryRows } from "@/db/database";
import { paragraphsOf } from "@/lib/domain/alerts/bodies";
import { deliverAlerts } from "@/lib/services/alerts/deliver";
import { addDestination } from "@/lib/services/alerts/destinations";
import { listAlerts } from "@/lib/services/alerts/list";
import { raiseAlerts } from "@/lib/services/alerts/raise";
import { eventWatcher } from "@/lib/services/alerts/watch-events";
import { placeHold } from "@/lib/services/engine/holds/place";
import { releaseHold } from "@/lib/services/engine/holds/release";
import { startAlertReceiver } from "@/test/support/alert-receiver";
import { advanceClock } from "@/test/support/clock";
import { admittedUntilHeld, openEngineWithRules } from "@/test/support/rules";
import { waitFor } from "@/test/support/wait";

const ana = { kind: "user", id: "ana", name: "Ana", role: "operator" };

async function openAlerts() {
  const engine = await openEngineWithRules();
  const { db, caller } = engine;
  const watch = eventWatcher();
  return {
    ...engine,
    /** Gives a function that lists what the new destination has received, by kind. */
    async destination(alertKinds?: string[]) {
      const receiver = await startAlertReceiver();
      onTestFinished(() => receiver.close());
      await addDestination(caller, { name: "Pager", kind: "webhook", url: receiver.url, alertKinds });
      return () => receiver.requests.map(({ body }) => body.data).sort((a, b) => a.kind.localeCompare(b.kind));
    },
    async send() {
      await waitFor("the events to be searched", async () => {
        await watch(caller);
        const unread = sql`select from events where id > coalesce((select event_id from alert_cursor), 0)`;
        return (await queryRows(db.orm, unread)).length === 0;
      });
      await db.orm.execute(sql`update later_alerts set last_at = last_at - interval '1 minute'`);
      await raiseAlerts(caller);
      await deliverAlerts(caller);
    },
  };
}

test("many runs that trip rules make one alert of each kind, and a rule's hold makes no other", async () => {
  const { rule, start, trips, destination, send } = await openAlerts();
  const [pager, chat] = [await destination(), await destination(["hold_placed"])];
  const pausing = await rule({ effects: 5 });
  const unpriced = await rule({ costUsd: 1 });
  const runs = await start(4);
  await runs[0].call("large", { usage: { inputTokens: 1 } });
  for (const run of runs) await admittedUntilHeld(() => run.effect("mail", { to: "a-secret" }));
  await send();
  const [observed, tripped, unevaluable, ...others] = pager();
  const first = runs[0].runId;
  expect(observed).toMatchObject({ kind: "rule_observed", count: 4, holdIds: [], url: expect.stringContaining(first) });
  expect(observed.message).toMatch(/"Loops" tripped on run \w+ of refunds. .*"mail" 5 times.* paused nothing\.$/);
  expect(tripped).toMatchObject({ kind: "rule_tripped", count: 4, agents: ["refunds"] });
  expect(tripped.url).toContain(`/holds/${(await trips(pausing.id)).at(-1).holdId}`);
  expect(tripped.message).toMatch(/"Limit" .* 6 effects in one run.* pauses that run\.\nIts hold was placed on/);
  expect(unevaluable.url).toContain(`/rules?rule=${unpriced.id}`);
  expect(unevaluable.message).toContain('"large" has no price');
  expect([others, chat()]).toEqual([[], []]);
  expect(JSON.stringify(pager())).not.toContain("a-secret");
});

test("an alert for the trips of several rules names each rule once, with its evidence", async () => {
  const { rule, start, destination, send } = await openAlerts();
  const pager = await destination();
  await rule({ effects: 1 });
  await rule({ tokens: 100 });
  const [mailing, ...thinking] = await start(3);
  await admittedUntilHeld(() => mailing.effect("mail"));
  for (const run of thinking) await run.call("think", { usage: { inputTokens: 500 } });
  await send();
  expect(pager()).toMatchObject([{ kind: "rule_tripped", count: 3 }]);
  expect(paragraphsOf(pager()[0])).toEqual([
    expect.stringMatching(/^The first of 3: The rule .* 2 effects in one run/),
    expect.stringMatching(/^Also: The rule .* 500 tokens used/),
    expect.stringMatching(/^The first trip's hold was placed/),
  ]);
});

test("a trip that has no hold says so, and links to its run", async () => {
  const { db, rule, start, destination, send } = await openAlerts();
  const pager = await destination();
  await rule({ effects: 1 });
  const [run] = await start();
  await admittedUntilHeld(() => run.effect("mail"));
  await db.orm.execute(sql`delete from holds`);
  await send();
  expect(pager()).toMatchObject([
    { holdIds: [], url: expect.stringContaining(`/runs/${run.runId}`), message: expect.stringContaining("No hold") },
  ]);
});

test("holds are told only to destinations that ask for them", async () => {
  const { db, caller, destination, send } = await openAlerts();
  const operator = { ...caller, actor: ana };
  const pager = await destination();
  await placeHold(operator, { scope: { labels: { team: "a" } } });
  await send();
  expect((await listAlerts(caller, {})).items).toEqual([]);

  const chat = await destination(["hold_placed", "hold_released"]);
  const { id: holdId } = await placeHold(operator, { scope: { all: true }, reason: "Paying twice" });
  await send();
  await advanceClock(db, "20 minutes");
  await releaseHold(operator, { holdId, reason: "Fixed" });
  await send();
  expect(chat()).toMatchObject([
    { kind: "hold_placed", holdIds: [holdId], message: expect.stringMatching(/Ana paused all runs .*“Paying twice”/) },
    { kind: "hold_released", message: expect.stringMatching(/released after 20 min\.\n.* Ana released .*“Fixed”/) },
  ]);
  expect(pager()).toEqual([]);
});
