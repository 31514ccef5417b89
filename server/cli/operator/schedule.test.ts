import { expect, test } from "vitest";
import { scheduleCommand } from "./schedule";

test.each([
  ["Weekly", "week"],
  ["daily", "day"],
  ["Monthly", "month"],
  ["WEEK", "week"],
])("--every %s means %s", (typed, period) => {
  scheduleCommand.parseOptions(["--every", typed]);
  expect(scheduleCommand.opts().every).toBe(period);
});
