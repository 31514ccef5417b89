import { sql } from "drizzle-orm";
import { afterAll, beforeEach, expect, test } from "vitest";
import { queryRows } from "@/db/database";
import { MAX_VERDICT_CHANGES } from "@/lib/domain/assurance/trust/history";
import { systemActor } from "@/lib/domain/shared/actors";
import { getAgentTrust, getTrust } from "@/lib/services/assurance/trust/get";
import { getVerdictSlices, listVerdictHistory } from "@/lib/services/assurance/trust/history";
import { recordVerdictsJob } from "@/lib/services/assurance/trust/record-verdicts";
import { applyRetention } from "@/lib/services/upkeep/retention/apply";
import { advanceClock } from "@/test/support/clock";
import { createDatabase, servicesOn } from "@/test/support/database";

const db = await (await createDatabase()).open();
afterAll(() => db.close());
const caller = { ...servicesOn(db), actor: systemActor };
const run = (text: string) => queryRows(db.orm, sql.raw(text));

const addAgent = (name: string) =>
  run(`insert into agents (name, declaration, overrides, created_at)
    values ('${name}', '{"version": 1, "settings": {}}', '{}', now())`);

const connectWorker = (name: string) =>
  run(`insert into workers (id, connection_id, name, agents, concurrency, accepting, draining,
      actor_id, status, first_seen_at, last_seen_at)
    values (gen_random_uuid(), gen_random_uuid(), '${name}', '[{"name": "${name}", "version": 1}]', 1, true, false,
      'test', 'connected', now(), now())`);

async function addDrill(name: string, status: string, ago = "0 s") {
  const [{ id }] =
    await run(`insert into drills (id, agent, kind, options, trigger, started_by, created_at, finished_at,
      status, stages, run_ids, rounds, checks, version, code, revision, tended_at)
    values (gen_random_uuid(), '${name}', 'live', '{}', 'manual', '{}', now() - interval '${ago}', now() - interval '${ago}',
      '${status}', '[]', '{}', '[]', '[]', 1, '[{"version": 1, "build": null}]', 1, now()) returning id`);
  return id;
}

/** Lets time pass, and then has each of the servers make its check. */
async function check(servers, after = "6 s") {
  await advanceClock(db, after);
  await Promise.all(servers.map((job) => job.run(caller)));
}

const history = (input = {}) => listVerdictHistory(caller, { agent: "refunds", ...input });
const story = async () =>
  (await history()).items.map(({ verdict, reasons }) => [verdict, ...reasons.map(({ code }) => code)]).toReversed();
const lengthOf = ({ from, to }) => Date.parse(to) - Date.parse(from);

let servers = [];
beforeEach(async () => {
  await run("truncate agents, workers, drills, verdict_changes, verdict_cursor");
  await addAgent("refunds");
  await connectWorker("refunds");
  servers = [recordVerdictsJob(), recordVerdictsJob(), recordVerdictsJob()];
});

test("replicas record each change once, with the verdict of that moment and its evidence", async () => {
  expect(await history()).toEqual({ items: [], nextCursor: null, checkedAt: null });
  const drillIds = [];
  for (const happen of [
    () => {},
    async () => drillIds.push(await addDrill("refunds", "passed")),
    () => {},
    () => run("update workers set status = 'lost'"),
    () => connectWorker("refunds"),
    async () => drillIds.push(await addDrill("refunds", "failed")),
    () => run("update workers set status = 'lost'"),
  ]) {
    await happen();
    await check(servers);
    expect((await history()).items[0].verdict).toBe((await getAgentTrust(caller, { agent: "refunds" })).verdict);
  }
  expect(await story()).toEqual([
    ["unproven", "never_drilled"],
    ["trusted", "drill_passed"],
    ["unproven", "no_worker"],
    ["trusted", "drill_passed"],
    ["broken", "drill_failed"],
    ["broken", "no_worker", "drill_failed"],
  ]);
  const { items } = await history();
  expect([items[4].reasons[0].drillId, items[1].reasons[0].drillId]).toEqual(drillIds);
  expect(items.map(({ to }) => to)).toEqual([null, ...items.slice(0, -1).map(({ from }) => from)]);

  expect(await getAgentTrust(caller, { agent: "refunds" })).toMatchObject({
    reasons: [{ code: "no_worker" }, { code: "drill_failed" }],
    nextStep: expect.stringContaining("its failed check"),
    verdictSince: items[1].from,
  });

  const first = await history({ limit: 4 });
  expect([...first.items, ...(await history({ cursor: first.nextCursor })).items]).toEqual(items);
  expect((await history({ before: items[2].to })).items).toEqual(items.slice(2));
  await expect(history({ agent: "nobody" })).rejects.toMatchObject({ code: "not_found" });
});

test("a proof that lapses is recorded, though nothing happened", async () => {
  await addDrill("refunds", "passed", "34 days 23:59:00");
  for (let checks = 0; checks < 11; checks++) await check(servers);
  expect(await story()).toEqual([
    ["trusted", "drill_passed"],
    ["unproven", "drill_stale"],
  ]);
});

test("a time with no server, or with no check, has no data, and a replica that joins leaves no gap", async () => {
  await check(servers);
  const joined = recordVerdictsJob();
  await check([joined]);
  await check(servers, "1 s");
  await check([joined]);
  expect(await story()).toEqual([["unproven", "never_drilled"]]);

  const { checkedAt } = await history();
  const restarted = recordVerdictsJob();
  for (let checks = 0; checks < 6; checks++) await check([restarted]);
  await check([restarted], "20 minutes");
  await check([restarted]);
  const { items } = await history();
  expect(items.map(({ verdict }) => verdict)).toEqual(["unproven", null, "unproven", null, "unproven"]);
  expect(Date.parse(items[3].from)).toBe(Date.parse(checkedAt) + 1);
  expect((await getAgentTrust(caller, { agent: "refunds" })).verdictSince).toBe(items[4].from);

  await advanceClock(db, "5 minutes");
  const { period, agents } = await getVerdictSlices(caller, {});
  const recorded = [{ ...items[0], to: (await history()).checkedAt }, items[2], items[4]];
  expect(period).toBe("1h");
  expect(agents[0].slices.reduce((sum, { unproven = 0 }) => sum + unproven, 0)).toBe(
    recorded.reduce((sum, span) => sum + lengthOf(span), 0),
  );
  expect(agents[0].slices.slice(-4)).toEqual([{}, {}, {}, {}]);
});

test("a large fleet is checked whole, or not at all if a pause is under way", async () => {
  await run(
    "insert into agents (name, overrides, created_at) select 'a' || n, '{}', now() from generate_series(1, 50) n",
  );
  await servers[0].run({ ...caller, traffic: { areHoldsSyncing: true } });
  expect(await run("select from verdict_changes")).toHaveLength(0);
  await check(servers);
  expect(await run("select from verdict_changes")).toHaveLength(51);
  expect((await getVerdictSlices(caller, {})).agents).toHaveLength(51);
});

test("retention keeps the verdict that held at the cut-off, and bounds an agent that flaps", async () => {
  await addAgent("flapping");
  await run(`insert into verdict_changes
    select 'refunds', now() - days * interval '1 day', 'trusted', '[]'::jsonb from unnest(array[60, 50, 40, 1]) days union all
    select 'flapping', now() - n * interval '1 minute', 'unproven', '[]' from generate_series(1, ${MAX_VERDICT_CHANGES + 1200}) n`);
  await applyRetention({ ...caller, retention: { runsDays: null, historyDays: 30 } });
  expect(
    await run(`select agent, count(*)::int, extract(day from now() - min(at))::int as days
      from verdict_changes group by 1 order by 1`),
  ).toEqual([
    { agent: "flapping", count: MAX_VERDICT_CHANGES, days: 1 },
    { agent: "refunds", count: 2, days: 40 },
  ]);
});

test("agents are listed by verdict, then those with something wrong now, then by name", async () => {
  for (const name of ["a-trusted", "b-undrilled", "y-no-worker", "z-broken"]) await addAgent(name);
  for (const name of ["a-trusted", "b-undrilled", "z-broken"]) await connectWorker(name);
  await addDrill("a-trusted", "passed");
  await addDrill("z-broken", "failed");
  const { items, fleet } = await getTrust(caller);
  expect(items.map(({ agent }) => agent)).toEqual(["z-broken", "y-no-worker", "b-undrilled", "refunds", "a-trusted"]);
  expect(fleet.verdict).toBe("broken");
});
