import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { Traffic } from "./traffic";

const forever = () => new Promise(() => {});

test.each(["ordinary", "largeUrgent", "largeAssignments"])(
  "a small report of a stop passes a full %s queue",
  async (kind) => {
    const traffic = new Traffic(10);
    for (let count = 0; count < 20; count++) traffic[kind](forever);
    await setImmediate();
    expect(await traffic.urgent(async () => "stored")).toBe("stored");
  },
);
