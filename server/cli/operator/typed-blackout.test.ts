import { expect, test } from "vitest";
import { blackoutInWords } from "@/lib/domain/shared/timing-words";
import { parseBlackout } from "./typed-blackout";

test.each([
  ["sat,sun", "Saturday and Sunday, all day"],
  [" Monday to FRIDAY, 09:00 - 17:00 ", "Monday to Friday, 09:00 to 17:00"],
  ["fri-mon", "Friday to Monday, all day"],
  ["22:00-06:00", "Every day, 22:00 to 06:00 the next day"],
  ["2027-12-24 to 2028-01-02", "24 December 2027 to 2 January 2028"],
  ["2027-12-25", "25 December 2027"],
])("%j is %s", (typed, words) => {
  expect(blackoutInWords(parseBlackout(typed))).toBe(words);
});

test.each(["", "someday", "mon 09:00", "mon-tue-wed", "2027-1-1"])("%j is refused with the forms to use", (typed) => {
  expect(() => parseBlackout(typed)).toThrow("Write it as");
});
