import { expect, test } from "vitest";
import { gridOf, sameDayIn, viewOf } from "./calendar-dates";

test.each([
  [null, null, "2027-01", "2027-01-15"],
  ["2027-03", null, "2027-03", "2027-03-01"],
  [null, "2027-03-09", "2027-03", "2027-03-09"],
  ["2027-01", "2027-02-03", "2027-01", "2027-02-03"],
  ["2027-01", "2027-06-03", "2027-01", "2027-01-15"],
  ["2027-13", "soon", "2027-01", "2027-01-15"],
  [null, "2027-02-30", "2027-02", "2027-02-01"],
])("month=%s and day=%s show %s and %s", (givenMonth, givenDay, month, day) => {
  expect(viewOf(givenMonth, givenDay, "2027-01-15")).toEqual({ month, day });
});

test("a month's grid begins on a Monday, and a short month has no 31st", () => {
  expect([gridOf("2027-02")[0], gridOf("2027-08")[0]]).toEqual(["2027-02-01", "2027-07-26"]);
  expect(sameDayIn("2028-02", "2028-01-31")).toBe("2028-02-29");
});
