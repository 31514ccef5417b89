import { sql } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { systemActor } from "@/lib/domain/shared/actors";
import { createSchedule } from "@/lib/services/assurance/drill-schedules/create";
import { createSchedules, planSchedules } from "@/lib/services/assurance/drill-schedules/create-many";
import { editSchedule } from "@/lib/services/assurance/drill-schedules/edit";
import { fireDueSchedules } from "@/lib/services/assurance/drill-schedules/fire";
import { listSchedules } from "@/lib/services/assurance/drill-schedules/read";
import { listDrills } from "@/lib/services/assurance/drills/read";
import { placeHold } from "@/lib/services/engine/holds/place";
import { releaseHold } from "@/lib/services/engine/holds/release";
import { createDatabase, servicesOn } from "@/test/support/database";

const DAY_MS = 86_400_000;
let caller = null;
let replicas = [];

beforeAll(async () => {
  const database = await createDatabase();
  // Each has a pool of its own, as a process would. The embedded database has one owner.
  const count = database.kind === "postgres" ? 4 : 1;
  replicas = await Promise.all(Array.from({ length: count }, async () => servicesOn(await database.open())));
  caller = { ...replicas[0], actor: systemActor };
});
afterAll(() => Promise.all(replicas.map(({ db }) => db.close())));

const fireEverywhere = () => Promise.all([...replicas, ...replicas].map(fireDueSchedules));
const drillsOf = async ({ id }) => (await listDrills(caller, { scheduleId: id })).items;

/** Daily, twelve hours from now, so that no real due time falls within a test. */
async function daily(agent, more = {}) {
  await caller.db.orm.execute(sql`insert into agents (name, overrides, created_at) values (${agent}, '{}', now())`);
  const time = new Date(Date.now() + DAY_MS / 2).toISOString().slice(11, 16);
  return createSchedule(caller, { agent, cadence: { every: "day", time }, ...more });
}

const letDaysPass = ({ id }, days) =>
  caller.db.orm.execute(
    sql`update drill_schedules set next_due_at = next_due_at - ${days}::int * interval '24 hours' where id = ${id}`,
  );

test("a drill over 31 days away runs once, when due, whatever the number of replicas", async () => {
  const [fromDate, toDate] = [0, 31].map((days) => new Date(Date.now() + days * DAY_MS).toISOString().slice(0, 10));
  const schedule = await daily("far", { blackouts: [{ fromDate, toDate }] });
  expect(Date.parse(schedule.nextTimes[0]) - Date.parse(schedule.createdAt)).toBeGreaterThan(2 ** 31);
  await fireEverywhere();
  expect(await drillsOf(schedule)).toEqual([]);

  await caller.db.orm.execute(
    sql`update drill_schedules set blackouts = '[]', next_due_at = now() - interval '1 second' where id = ${schedule.id}`,
  );
  await fireEverywhere();
  await fireEverywhere();
  expect(await drillsOf(schedule)).toMatchObject([{ status: "running", trigger: "schedule" }]);
});

test("after being down over three due times, one drill runs and two are recorded as missed", async () => {
  const schedule = await daily("down");
  await letDaysPass(schedule, 3);
  await fireEverywhere();
  const drills = await drillsOf(schedule);
  const daysEarly = ({ dueAt }) => (Date.parse(schedule.nextTimes[0]) - Date.parse(dueAt)) / DAY_MS;
  expect(drills.map((drill) => [drill.status, daysEarly(drill)])).toEqual([
    ["running", 1],
    ["missed", 2],
    ["missed", 3],
  ]);
});

test("a due drill waits for a hold to end", async () => {
  const schedule = await daily("held");
  const hold = await placeHold(caller, { scope: { agent: "held" } });
  await letDaysPass(schedule, 1);
  await fireEverywhere();
  expect(await drillsOf(schedule)).toEqual([]);
  await releaseHold(caller, { holdId: hold.id });
  await fireEverywhere();
  expect(await drillsOf(schedule)).toMatchObject([{ status: "running" }]);
});

test("a suspended schedule neither fires nor misses, and keeps its options", async () => {
  const schedule = await daily("suspended", { kind: "live", sampleSize: 7 });
  await letDaysPass(schedule, 3);
  expect(await editSchedule(caller, { scheduleId: schedule.id, suspended: true })).toMatchObject({ nextTimes: [] });
  await fireEverywhere();
  expect(await editSchedule(caller, { scheduleId: schedule.id, suspended: false })).toEqual(schedule);
  await fireEverywhere();
  expect(await drillsOf(schedule)).toEqual([]);
});

async function declare(drillInput, ...names) {
  for (const name of names)
    await caller.db.orm.execute(
      sql`insert into agents (name, overrides, drill_input, created_at) values (${name}, '{}', ${drillInput}, now())`,
    );
}

const scheduledAmong = async (prefix) =>
  (await listSchedules(caller, {})).items.map(({ agent }) => agent).filter((agent) => agent.startsWith(prefix));

test("many agents are scheduled as previewed, once, however often and wherever it is asked", async () => {
  const agents = ["many.b", "many.a", "many.c"];
  await declare("{}", ...agents);
  const request = {
    agents,
    cadence: { every: "week", weekday: "fri" },
    blackouts: [{ weekdays: [6, 0], from: "0:00", to: "24:00" }],
  };
  const plan = await planSchedules(caller, request);
  expect(plan.items.map(({ cadence, isMoved }) => [cadence.weekday, isMoved])).toEqual([
    [5, false],
    [1, false],
    [3, false],
  ]);
  expect(await scheduledAmong("many")).toEqual([]);

  const answers = await Promise.all(
    [...replicas, ...replicas].map((each) => createSchedules({ ...each, actor: systemActor }, request)),
  );
  expect(answers.flatMap(({ items }) => items)).toMatchObject(plan.items.map(({ isMoved: _, ...planned }) => planned));
  expect(await scheduledAmong("many")).toEqual(agents.toSorted());
  expect((await createSchedules(caller, request)).leftOut.map(({ code }) => code)).toEqual(
    agents.map(() => "already_scheduled"),
  );
});

test("one named agent that cannot be drilled keeps all from being scheduled; an unscheduled one is left out", async () => {
  await declare("{}", "some.fit", "some.suspended");
  await declare(null, "some.bare");
  await editSchedule(caller, {
    scheduleId: (await createSchedule(caller, { agent: "some.suspended" })).id,
    suspended: true,
  });
  await expect(createSchedules(caller, { agents: ["some.fit", "some.bare", "some.typo"] })).rejects.toThrow(
    /some.bare: No drill input is declared.*some.typo: No worker has ever registered/,
  );
  expect(await scheduledAmong("some")).toEqual(["some.suspended"]);

  const withKey = { ...caller, idempotencyKey: "once" };
  const made = await createSchedules(withKey, { unscheduled: true });
  expect(made.items.map(({ agent }) => agent)).toEqual(["some.fit"]);
  expect(made.leftOut.filter(({ agent }) => agent.startsWith("some"))).toMatchObject([
    { code: "no_drill_input" },
    { code: "suspended" },
  ]);
  expect(await createSchedules(withKey, { unscheduled: true })).toEqual(made);
});
