import { expect, test } from "vitest";
import { blackoutInWords } from "./timing-words";

test.each([
  [[0, 6], "00:00", "00:00", "Saturday and Sunday, all day"],
  [[5, 4, 3, 2, 1], "09:00", "17:00", "Monday to Friday, 09:00 to 17:00"],
  [[0, 1, 2, 3, 4], "18:00", "00:00", "Sunday to Thursday, 18:00 to midnight"],
  [[1, 3, 5], "12:00", "12:00", "Monday, Wednesday and Friday, 12:00 to 12:00 the next day"],
  [[0, 1, 2, 3, 4, 5, 6], "22:00", "06:00", "Every day, 22:00 to 06:00 the next day"],
])("the days %j from %s to %s are: %s", (weekdays, from, to, words) => {
  expect(blackoutInWords({ weekdays, from, to })).toBe(words);
});

test("dates are written out", () => {
  expect(blackoutInWords({ fromDate: "2026-12-24", toDate: "2027-01-02" })).toBe("24 December 2026 to 2 January 2027");
  expect(blackoutInWords({ fromDate: "2026-12-25", toDate: "2026-12-25" })).toBe("25 December 2026");
});
