import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { systemActor } from "@/lib/domain/shared/actors";
import { getDrillCalendar } from "@/lib/services/assurance/drill-calendar/get";
import { createSchedule } from "@/lib/services/assurance/drill-schedules/create";
import { editSchedule } from "@/lib/services/assurance/drill-schedules/edit";
import { fireDueSchedules } from "@/lib/services/assurance/drill-schedules/fire";
import { listSchedules } from "@/lib/services/assurance/drill-schedules/read";
import { listDrills } from "@/lib/services/assurance/drills/read";
import { startDrill } from "@/lib/services/assurance/drills/start";
import { getAgentTrust } from "@/lib/services/assurance/trust/get";
import { placeHold } from "@/lib/services/engine/holds/place";
import { advanceClock } from "@/test/support/clock";
import { createDatabase, servicesOn } from "@/test/support/database";

/** A database of its own, with one agent and a clock that starts at `start`. */
async function calendarAt(start, drillInput = "{}") {
  const db = await (await createDatabase()).open();
  onTestFinished(() => db.close());
  const caller = { ...servicesOn(db), actor: systemActor };
  const run = (statement) => db.orm.execute(statement);
  let aheadMs = 0;
  async function goTo(at) {
    const stepMs = Date.parse(at) + 100 - Date.now() - aheadMs;
    aheadMs += stepMs;
    await advanceClock(db, `${stepMs / 1000} seconds`);
  }
  await goTo(start);
  await run(
    sql`insert into agents (name, overrides, drill_input, created_at) values ('payer', '{}', ${drillInput}, now())`,
  );
  const read = (input = {}) => getDrillCalendar(caller, input);
  return {
    caller,
    run,
    goTo,
    read,
    schedule: (fields) => createSchedule(caller, { agent: "payer", ...fields }),
    entries: async (input) =>
      (await read(input)).days.flatMap(({ date, entries }) => entries.map((entry) => ({ date, ...entry }))),
    finishDrills: (status) =>
      run(sql`update drills set status = ${status}, finished_at = now() where status = 'running'`),
  };
}

test("the drills that it shows as coming are the ones that start, across blackouts and a change of the clocks", async () => {
  const { caller, schedule, entries, goTo, finishDrills } = await calendarAt("2097-03-27T12:00Z");
  const blackouts = [
    { fromDate: "2097-04-02", toDate: "2097-04-03" },
    { weekdays: ["thu"], from: "22:00", to: "06:00" },
  ];
  await schedule({ cadence: { every: "day", time: "02:30" }, timeZone: "Europe/Rome", blackouts });
  const week = { from: "2097-03-28", days: 7, timeZone: "America/New_York" };
  const coming = await entries(week);
  expect(
    coming.map(({ date, at, repeats }) => `${date.slice(5)} ${at.slice(5, 16)}${repeats ? " and more" : ""}`),
  ).toEqual(["03-29 03-29T05:00 and more", "03-30 03-31T01:30", "03-31 04-01T00:30", "04-03 04-03T22:00 and more"]);
  // A view that begins inside the blackout still has the drill that the blackout moved.
  expect(await entries({ ...week, from: "2097-04-03", days: 1 })).toEqual(coming.slice(-1));

  const started = [];
  while (started.length < 7) {
    await goTo((await listSchedules(caller, {})).items[0].nextTimes[0]);
    await fireDueSchedules(caller);
    await finishDrills("inconclusive");
    started.push((await listDrills(caller, {})).items[0].dueAt);
  }
  expect(started).toEqual(expect.arrayContaining(coming.map(({ at }) => at)));
  expect((await entries(week)).map(({ date, state, count }) => [date, state, count])).toEqual(
    coming.map(({ date, repeats }) => [date, "inconclusive", repeats ? 2 : 1]),
  );
});

test("blackouts are cut to the viewer's days, and a suspended schedule shows nothing", async () => {
  const { caller, schedule, read } = await calendarAt("2097-01-03T12:00Z");
  const { id } = await schedule({ blackouts: [{ weekdays: ["sat", "sun"], from: "00:00", to: "00:00" }] });
  const view = { from: "2097-01-04", days: 4, timeZone: "tokyo" };
  expect((await read(view)).days.map(({ blackouts }) => blackouts)).toMatchObject([
    [],
    [{ from: "2097-01-05T00:00:00.000Z", to: "2097-01-05T15:00:00.000Z", isAllDay: false, agents: ["payer"] }],
    [{ isAllDay: true }],
    [{ from: "2097-01-06T15:00:00.000Z", to: "2097-01-07T00:00:00.000Z" }],
  ]);
  await editSchedule(caller, { scheduleId: id, suspended: true });
  expect((await read()).days.flatMap(({ blackouts, entries }) => [...blackouts, ...entries])).toEqual([]);
});

test("a retry is shown after its blackout, and a drill that waits for a hold is shown today", async () => {
  const { caller, schedule, entries, run, goTo } = await calendarAt("2097-01-10T12:00Z");
  await schedule({ blackouts: [{ fromDate: "2097-01-10", toDate: "2097-01-11" }] });
  await run(
    sql`update drill_schedules set owed = ${JSON.stringify({ dueAt: Date.parse("2097-01-10T18:00Z"), attempt: 3 })}::text::jsonb`,
  );
  expect(await entries()).toMatchObject([
    { at: "2097-01-12T00:00:00.000Z", attempt: 3 },
    { date: "2097-02-01", attempt: 1 },
  ]);
  await placeHold(caller, { scope: { agent: "payer" } });
  await goTo("2097-01-15T09:00Z");
  await fireDueSchedules(caller);
  expect((await entries())[0]).toMatchObject({ date: "2097-01-15", attempt: 3, waitingFor: "hold" });
});

test("a proof lapses when Trust says so, and only a drill that can prove something closes the gap", async () => {
  const { caller, schedule, read, entries, goTo, finishDrills } = await calendarAt("2097-01-01T12:00Z", null);
  await startDrill(caller, { agent: "payer", kind: "live" });
  await finishDrills("passed");
  const trust = () => getAgentTrust(caller, { agent: "payer" });
  const lapseDay = () => entries({ from: "2097-02-05", days: 1 });

  const weekly = { cadence: { every: "week", weekday: "fri" } };
  expect((await schedule(weekly)).cannotRun).toContain("No drill input");
  await schedule({ ...weekly, kind: "restore" });
  expect((await trust()).hasSchedule).toBe(false);
  expect((await entries({ days: 7 })).map(({ state }) => state)).toEqual(["passed", "cannot_run", "coming"]);
  const [{ at: lapsesAt, ...lapse }] = await lapseDay();
  expect(lapse).toMatchObject({ state: "lapses", nextDrillAt: null });

  const { id } = await schedule({ kind: "live", blackouts: [{ fromDate: "2097-02-01", toDate: "2097-02-06" }] });
  expect((await read({ days: 1 })).gaps).toEqual([
    { agent: "payer", lapsesAt, hasLapsed: false, nextDrillAt: "2097-02-07T00:00:00.000Z" },
  ]);
  await editSchedule(caller, { scheduleId: id, blackouts: [] });
  expect((await read()).gaps).toEqual([]);
  expect(await lapseDay()).toMatchObject([{ state: "renewal_due", nextDrillAt: "2097-02-01T10:00:00.000Z" }]);

  const isStale = async () => (await trust()).reasons.some(({ code }) => code === "drill_stale");
  await goTo(new Date(Date.parse(lapsesAt) - 600_000).toISOString());
  expect(await isStale()).toBe(false);
  await goTo(new Date(Date.parse(lapsesAt) + 1000).toISOString());
  expect(await isStale()).toBe(true);
  expect((await read()).gaps).toMatchObject([{ hasLapsed: true }]);
});

test("a day's answer is bounded, however many schedules are due however often", async () => {
  const { schedule, read } = await calendarAt("2097-01-01T12:00Z");
  for (const cron of ["* * * * * *", "0 * * * *", "0 9 * * *"]) await schedule({ cadence: { every: "cron", cron } });
  const { days } = await read({ from: "2150-06-01", limit: 2 });
  expect(days).toHaveLength(42);
  for (const day of days)
    expect(day).toMatchObject({
      entries: [{ repeats: true }, { repeats: true }],
      entryCount: 3,
      totals: { coming: 3 },
    });
});
