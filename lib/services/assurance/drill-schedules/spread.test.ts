import { expect, test } from "vitest";
import { spreadCadence } from "./spread";

const evenly = { by: "evenly" };
const weekend = { weekdays: [6, 0], from: "00:00", to: "00:00" };
const night = { weekdays: [0, 1, 2, 3, 4, 5, 6], from: "18:00", to: "08:00" };
const spread = (...given) =>
  spreadCadence(...given).map(({ day, weekday, time }) => `${day ?? weekday ?? ""} ${time}`.trim());

test("monthly drills keep their time of day, on days that every month has", () => {
  expect(spread({ every: "month", day: 20, time: "10:00" }, [], evenly, 4)).toEqual([
    "20 10:00",
    "27 10:00",
    "6 10:00",
    "13 10:00",
  ]);
});

test("weekly drills step over a blackout, and share days when they must", () => {
  expect(spread({ every: "week", weekday: 5, time: "10:00" }, [weekend], evenly, 6)).toEqual([
    "5 10:00",
    "5 10:15",
    "1 10:00",
    "2 10:00",
    "3 10:00",
    "4 10:00",
  ]);
});

test("daily drills share the hours that the blackouts leave", () => {
  expect(spread({ every: "day", time: "14:00" }, [night], evenly, 4)).toEqual(["14:00", "16:30", "09:00", "11:30"]);
});

test("daily drills skip a blacked-out day, and so do not all start at its end", () => {
  expect(spreadCadence({ every: "day", time: "10:00" }, [weekend], evenly, 2)).toEqual([
    { every: "cron", cron: "0 10 * * 1-5" },
    { every: "cron", cron: "0 22 * * 1-5" },
  ]);
});

test("a gap is kept across a blackout, and between the last agent and the first", () => {
  const friday = { every: "week", weekday: 5, time: "17:00" };
  expect(spread(friday, [night, weekend], { by: "gap", minutes: 45 }, 3)).toEqual(["5 17:00", "5 17:45", "1 08:00"]);
  expect(() => spread({ every: "day", time: "10:00" }, [], { by: "gap", minutes: 420 }, 4)).toThrow(
    "room for 3 of the 4",
  );
});

test.each(["month", "week", "day"])("200 agents each get a time of their own, in the daytime: %s", (every) => {
  const times = spread({ every, day: 1, weekday: 1, time: "17:30" }, [night], evenly, 200);
  expect(new Set(times).size).toBe(200);
  expect(times.filter((each) => each.slice(-5) < "08:00" || each.slice(-5) >= "18:00")).toEqual([]);
});
