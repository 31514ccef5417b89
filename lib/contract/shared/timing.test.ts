import { expect, test } from "vitest";
import { z } from "zod";
import { timingFields } from "./timing";

const timing = z.object(timingFields);
const timeOf = (time) => timing.safeParse({ cadence: { every: "day", time } }).data?.cadence.time;

test("times of day are taken as people type them", () => {
  const typed = ["09:30", " 9:30 ", "9.30", "0930", "9", "9 PM", "12am", "12:15 p.m.", "24:00"];
  expect(typed.map(timeOf).join(" ")).toBe("09:30 09:30 09:30 09:30 09:00 21:00 00:00 12:15 00:00");
  expect(["", "25:00", "24:30", "9:60", "13pm", "0am", "9:5", "noon"].filter(timeOf)).toEqual([]);
});

test.each([
  [" europe / ROME ", "Europe/Rome"],
  ["america/new york", "America/New_York"],
  ["new york", "America/New_York"],
  ["asia/kolkata", "Asia/Kolkata"],
  ["us/pacific", "US/Pacific"],
  ["utc", "UTC"],
  ["pst", "PST"],
  ["Atlantis", undefined],
  ["", undefined],
])("the zone %j is %s", (timeZone, stored) => {
  expect(timing.safeParse({ timeZone }).data?.timeZone).toBe(stored);
});

test("a weekday is its number or its name", () => {
  const dayOf = (weekday) => timing.safeParse({ cadence: { every: "week", weekday } }).data?.cadence.weekday;
  expect([0, " TUE ", "thurs", "Saturday", undefined].map(dayOf)).toEqual([0, 2, 4, 6, 1]);
  expect(["t", "", "someday", 7, null].filter((each) => dayOf(each) !== undefined)).toEqual([]);
});
