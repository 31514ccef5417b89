import { expect, test } from "vitest";
import { backlogOf, nextDue, previewTiming } from "./timing";

/** As the scheduler does it: each due time is worked out afresh from the one before. */
function times(cadence, timeZone, from, count, blackouts = []) {
  let at = Date.parse(from);
  return Array.from({ length: count }, () => {
    at = nextDue({ cadence, timeZone, blackouts }, at);
    return new Date(at).toISOString().slice(0, 16);
  });
}

const dailyAt = (time) => [
  { every: "day", time },
  { every: "cron", cron: `${time.split(":").reverse().join(" ")} * * *` },
];

test.each(dailyAt("01:30"))("01:30 in New York is due once as the clocks go back: $every", (cadence) => {
  const zone = "America/New_York";
  expect(times(cadence, zone, "2026-10-31T00:00Z", 3)).toEqual([
    "2026-10-31T05:30",
    "2026-11-01T05:30",
    "2026-11-02T06:30",
  ]);
  expect(times(cadence, zone, "2026-11-01T06:10Z", 1)).toEqual(["2026-11-02T06:30"]);
});

test.each(dailyAt("02:30"))("02:30 in Rome is due once as they go forward: $every", (cadence) => {
  const zone = "Europe/Rome";
  expect(times(cadence, zone, "2027-03-27T00:00Z", 3)).toEqual([
    "2027-03-27T01:30",
    "2027-03-28T01:30",
    "2027-03-29T00:30",
  ]);
  expect(times(cadence, zone, "2027-03-28T01:10Z", 1)).toEqual(["2027-03-28T01:30"]);
});

test("a half-hour change of the clocks moves a skipped time by half an hour", () => {
  expect(times({ every: "day", time: "02:15" }, "Australia/Lord_Howe", "2027-10-01T00:00Z", 3)).toEqual([
    "2027-10-01T15:45",
    "2027-10-02T15:45",
    "2027-10-03T15:15",
  ]);
});

test.each(["PST", "US/Pacific", "america/los_angeles"])("%s is a name for the same zone", (zone) => {
  expect(times({ every: "day", time: "09:00" }, zone, "2027-07-01T00:00Z", 1)).toEqual(["2027-07-01T16:00"]);
});

test("monthly on the 31st is twelve a year", () => {
  const due = times({ every: "month", day: 31, time: "10:00" }, "UTC", "2028-01-01T00:00Z", 12);
  expect(due.map((at) => at.slice(5, 10)).join(" ")).toBe(
    "01-31 02-29 03-31 04-30 05-31 06-30 07-31 08-31 09-30 10-31 11-30 12-31",
  );
});

test("times inside a blackout window become one at its end", () => {
  const night = { weekdays: [5], from: "22:00", to: "06:30" };
  expect(times({ every: "cron", cron: "0 * * * *" }, "Asia/Kolkata", "2027-01-01T15:00Z", 3, [night])).toEqual([
    "2027-01-01T15:30",
    "2027-01-02T01:00",
    "2027-01-02T01:30",
  ]);
  const freeze = { fromDate: "2026-12-20", toDate: "2027-01-03" };
  expect(times({ every: "month", day: 1, time: "10:00" }, "UTC", "2026-12-15T00:00Z", 2, [freeze])).toEqual([
    "2027-01-04T00:00",
    "2027-02-01T10:00",
  ]);
});

test("a schedule is put into words, with five times", () => {
  const timing = { cadence: { every: "week", weekday: 2, time: "09:00" }, timeZone: "Europe/Rome", blackouts: [] };
  const { inWords, nextTimes } = previewTiming(timing, nextDue(timing, Date.parse("2027-01-01")));
  expect(inWords).toBe("Every Tuesday at 09:00, Europe/Rome");
  expect(nextTimes.map((at) => at.slice(5, 13))).toEqual(["01-05T08", "01-12T08", "01-19T08", "01-26T08", "02-02T08"]);
});

test("a long outage of a frequent schedule leaves a bounded backlog", () => {
  const timing = { cadence: { every: "cron", cron: "* * * * *" }, timeZone: "UTC", blackouts: [] };
  const now = Date.parse("2027-06-01");
  expect(backlogOf(timing, Date.parse("2027-01-01"), now)).toMatchObject({ missed: { length: 50 }, latest: now });
});
