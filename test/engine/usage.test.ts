import { expect, test } from "vitest";
import { MAX_PRICES } from "@/lib/contract/engine/codes";
import { addUsage } from "@/lib/domain/engine/model/usage";
import { TOOLS_PER_AGENT } from "@/lib/domain/engine/usage/tally";
import { listAgents } from "@/lib/services/engine/agents/read";
import { getFleetSummary } from "@/lib/services/engine/dashboard/fleet";
import { getOverview } from "@/lib/services/engine/dashboard/overview";
import { setPrice } from "@/lib/services/engine/rules/prices";
import { listRuns } from "@/lib/services/engine/runs/read";
import { usageAdder } from "@/lib/services/engine/usage/add-up";
import { backfillMeters } from "@/lib/services/engine/usage/backfill";
import { getRunUsage, getUsage } from "@/lib/services/engine/usage/read";
import { tidyUsage } from "@/lib/services/engine/usage/tidy";
import { everyPage } from "@/lib/services/shared/paging";
import { readMetrics } from "@/lib/services/upkeep/metrics";
import { TOOLS_WITH_SERIES } from "@/lib/services/upkeep/usage-metrics";
import { advanceClock } from "@/test/support/clock";
import { openEngineWithRules } from "@/test/support/rules";
import { waitFor } from "@/test/support/wait";

const thinks = (model: string, inputTokens: number) => ({ model, usage: { inputTokens, outputTokens: 10 } });

async function openWithUsage() {
  const engine = await openEngineWithRules();
  const { caller, query } = engine;
  await setPrice(caller, { model: "large", inputUsdPerMillion: 2, outputUsdPerMillion: 10 });
  const replicas = [usageAdder(), usageAdder()];
  return {
    ...engine,
    addUp: () =>
      waitFor("the sums", async () => {
        await Promise.all(replicas.map((addUp) => addUp(caller)));
        return (await query("select from usage_cursor where event_id >= (select max(id) from events)")).length > 0;
      }),
    /** A run, its child and its grandchild, with a replayed call, a retried effect and a model that has no price. */
    async family() {
      const [parent] = await engine.start();
      await parent.call("think", { ...thinks("large", 1000), key: "once" });
      await parent.call("think", { ...thinks("large", 1000), key: "once" });
      const child = await engine.spawnFrom(parent);
      await child.effect("pay", { to: "a" }, { key: "pay", fails: true, notPerformed: true });
      await child.send({
        type: "step_failed",
        error: { name: "Error", message: "refused" },
        escapedKeys: ["pay"],
        retryInMs: 0,
      });
      await child.takeAgain();
      expect(await child.effect("pay", { to: "a" }, { key: "pay" })).toBe("admitted");
      const grandchild = await engine.spawnFrom(child);
      await grandchild.call("think", thinks("unlisted", 500));
      await grandchild.call("search");
      return { parent, child, grandchild };
    },
  };
}

const ofFamily = { inputTokens: 1500, outputTokens: 20, costUsd: 0.0021, calls: 3, effects: 1, errors: 1, unpriced: 1 };

test("the sums equal the runs' own totals, count once on two replicas, and outlast the hour", async () => {
  const { caller, db, query, family, addUp } = await openWithUsage();
  const { parent, child } = await family();
  await addUp();
  await addUp();

  expect((await parent.read()).usage).toEqual(ofFamily);
  const byTool = await getUsage(caller, { by: "tool" });
  expect(byTool).toMatchObject({ total: ofFamily, lastHour: ofFamily, unpricedModels: ["unlisted"] });
  expect(byTool.items.map(({ kind, name }) => `${kind} ${name}`)).toEqual([
    "model unlisted",
    "model large",
    "effect pay",
    "call search",
  ]);
  expect(byTool.items.map(({ lastHour }) => lastHour).reduce(addUsage)).toEqual(ofFamily);
  expect(byTool.minutes.tokens.slice(-5).reduce((sum, tokens) => sum + tokens)).toBe(1520);
  expect((await getUsage(caller, { by: "agent" })).items).toMatchObject([{ agent: "refunds", total: ofFamily }]);
  for (const run of [parent, child])
    expect((await getRunUsage(caller, { runId: run.runId })).lastHour).toEqual((await run.read()).usage);

  await advanceClock(db, "62 minutes");
  await tidyUsage(caller);
  expect(await query("select from run_minutes union all select from tool_minutes")).toEqual([]);
  expect(await getUsage(caller, {})).toMatchObject({ total: ofFamily, lastHour: { calls: 0, costUsd: null } });
});

test("runs are sorted by spend and by rate, and found by tool and by their loops", async () => {
  const { caller, db, start, addUp } = await openWithUsage();
  const [earlier, unpriced, cheap, looping, ...idle] = await start(6);
  await earlier.call("think", thinks("large", 90_000_000));
  await advanceClock(db, "6 minutes");
  await unpriced.call("think", thinks("unlisted", 15_000_000));
  await cheap.call("think", thinks("large", 1000));
  await addUp();
  async function listed(filters) {
    const found = [];
    for await (const page of everyPage((cursor) => listRuns(caller, { ...filters, cursor, limit: 2 })))
      found.push(...page);
    return found.map(({ id }) => id);
  }
  const idsOf = (...runs) => runs.map(({ runId }) => runId);

  // The filter is a query, and the mark comes from the domain. They must agree at every length of the loop.
  for (let effect = 1; effect <= 10; effect++) {
    await looping.effect(effect % 2 ? "open" : "close", {});
    expect(await listed({ repeating: "true" })).toEqual(effect === 10 ? idsOf(looping) : []);
    expect(Boolean((await looping.read()).repeating)).toBe(effect === 10);
  }
  expect((await getOverview(caller)).repeatingRuns).toBe(1);
  await addUp();

  const newest = await listed({});
  const byAge = (...runs) => newest.filter((id) => idsOf(...runs).includes(id));
  for (const status of [undefined, "running"]) {
    expect(await listed({ status, sort: "spend" })).toEqual([
      ...idsOf(earlier, unpriced, cheap, looping),
      ...byAge(...idle),
    ]);
    expect(await listed({ status, sort: "rate" })).toEqual([
      ...idsOf(unpriced, cheap, looping),
      ...byAge(earlier, ...idle),
    ]);
  }
  const { items, nextCursor } = await listRuns(caller, { sort: "rate", limit: 1 });
  expect(items[0].recentUsage).toMatchObject({ inputTokens: 15_000_000, costUsd: null });
  await expect(listRuns(caller, { cursor: nextCursor })).rejects.toThrow("cursor: ");
  expect(await listed({ tool: "large", sort: "spend" })).toEqual(idsOf(earlier, cheap));
  expect(await listed({ tool: "close" })).toEqual(idsOf(looping));
});

test("names are bounded, in the sums and in the metrics, and no count is lost", async () => {
  const { caller, db, worker, runningRuns, start, addUp } = await openWithUsage();
  const [many] = await runningRuns(1);
  const calls = TOOLS_PER_AGENT + 20;
  const labelOf = (index: number) => (index === 0 ? "😀".repeat(900) : `look-${index}`);
  const call = (index: number) => ({
    type: "call_ended",
    key: `k${index}`,
    label: labelOf(index),
    durationMs: 1,
    outcome: { value: "1" },
  });
  await worker.commit([many.partWith(...Array.from({ length: calls }, (_, index) => call(index)))]);
  const [looping] = await start();
  for (let effect = 0; effect < 5; effect++) await looping.effect("mail", {});
  await addUp();
  const samplesOf = async (name: string) =>
    (await readMetrics([caller])).find((metric) => metric.name === name).samples;

  const { items } = await getUsage(caller, { by: "tool", limit: 200 });
  expect(items.filter(({ name }) => name !== null)).toHaveLength(TOOLS_PER_AGENT);
  expect(items.find(({ kind, name }) => kind === "call" && name === null).total.calls).toBe(20);
  expect((await listRuns(caller, { tool: labelOf(0) })).items).toHaveLength(1);
  expect(await samplesOf("tool_calls_total")).toHaveLength(TOOLS_WITH_SERIES);
  expect(await samplesOf("cost_usd_total")).toEqual([]);
  expect(await samplesOf("rule_trips_total")).toContainEqual({ agent: "refunds", mode: "observe", value: 1 });

  await advanceClock(db, "25 hours");
  await tidyUsage(caller);
  await looping.call("new");
  await addUp();
  expect((await getUsage(caller, { by: "tool" })).items.flatMap(({ name }) => name ?? [])).toEqual(["new"]);
  expect(await samplesOf("calls_total")).toEqual([{ agent: "refunds", value: calls + 1 }]);
});

test("runs from before there were meters are counted from their events, once", async () => {
  const { caller, query, family, addUp } = await openWithUsage();
  const { parent, child, grandchild } = await family();
  await query("update runs set meter = null");
  await query("delete from family_meters");
  // This is how version 0.1.0 recorded an effect's second admission.
  await query(`insert into events (at, type, run_id, data)
    select at, type, run_id, data - 'again' from events where data ? 'again'`);
  await grandchild.call("search");
  expect(await parent.read()).toMatchObject({ isUsagePartial: true });

  const whole = { ...ofFamily, calls: 4 };
  await addUp();
  await waitFor("the backfill", async () =>
    (await Promise.all([backfillMeters(caller), backfillMeters(caller)])).includes(true),
  );
  const [ofParent, ofChild, ofGrandchild] = await Promise.all([parent, child, grandchild].map((run) => run.read()));
  expect(ofParent.usage).toEqual(whole);
  expect(ofChild.usage).toMatchObject({ inputTokens: 500, calls: 3, effects: 1, errors: 1 });
  expect(ofGrandchild.usage).toMatchObject({ inputTokens: 500, calls: 3, effects: 0 });
  expect([ofParent, ofChild, ofGrandchild].filter((run) => run.isUsagePartial)).toEqual([]);
  expect((await getUsage(caller, {})).total).toEqual(whole);
});

test("tokens that version 0.1.0 recorded unchecked neither stall the sums nor turn a counter negative", async () => {
  const { caller, query, start, addUp } = await openWithUsage();
  const [run] = await start();
  await run.call("think", { usage: { inputTokens: 7 } });
  for (const usage of [{ inputTokens: -50, outputTokens: 0.4 }, { outputTokens: 1e308 }, { outputTokens: 1e308 }]) {
    await query(`insert into events (at, type, run_id, data)
      select at, type, run_id, data || '${JSON.stringify({ usage })}' from events where type = 'operation.ended' limit 1`);
    await addUp();
  }
  expect((await getUsage(caller, {})).total).toMatchObject({ inputTokens: 7, outputTokens: 2e12, calls: 4 });
});

test("a loop is not marked if a rule that covers the run exempts all its tools", async () => {
  const { caller, rule, start } = await openWithUsage();
  const [polling, cycling] = await start(2);
  for (let round = 0; round < 5; round++) {
    await polling.effect("poll", {});
    for (const name of ["poll", "pay"]) await cycling.effect(name, {});
  }
  async function expectMarked(...runs) {
    const ids = runs.map(({ runId }) => runId).sort();
    const idsIn = (items) => items.map(({ id }) => id).sort();
    expect(idsIn((await listRuns(caller, { repeating: "true" })).items)).toEqual(ids);
    expect(idsIn((await listRuns(caller, {})).items.filter(({ repeating }) => repeating))).toEqual(ids);
    expect((await getOverview(caller)).repeatingRuns).toBe(ids.length);
    expect((await listAgents(caller)).items).toMatchObject([{ repeatingRuns: ids.length }]);
    expect((await getFleetSummary(caller, {})).agents).toMatchObject([{ repeatingRuns: ids.length }]);
  }
  await rule({ repeats: 9, except: ["poll", "pay"] }, { scope: { agent: "another" } });
  await expectMarked(polling, cycling);
  await rule({ repeats: 9, except: ["poll"] }, { scope: { agent: "refunds" } });
  await expectMarked(cycling);
});

test("a project that has all the prices it may can still change one", async () => {
  const { caller, query } = await openWithUsage();
  await query(`insert into prices select n, 1, 1, now() from generate_series(2, ${MAX_PRICES}) n`);
  const set = (model: string) => setPrice(caller, { model, inputUsdPerMillion: 1, outputUsdPerMillion: 1 });
  await set("large");
  await expect(set("another")).rejects.toThrow("Remove one first");
});
