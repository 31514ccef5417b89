import { expect, test } from "vitest";
import { planOffers } from "./plan-offers";

const worker = (id, owned, { version = 1, concurrency = 100 } = {}) => ({
  id,
  owned,
  concurrency,
  agents: [{ name: "refunds", version, migratesFrom: [], replays: [] }],
});
const ready = (count, version = null) => [{ agent: "refunds", version, journalEffects: 0, count }];
const limits = (offers) => Object.fromEntries(offers.map(({ workerId, limit }) => [workerId, limit]));

test("one run goes to the least busy worker", () => {
  expect(limits(planOffers(ready(1), [worker("busy", 9), worker("idle", 2)]))).toEqual({ idle: 1 });
});

test("many are shared evenly, within each worker's room", () => {
  const workers = [worker("a", 0), worker("b", 0), worker("nearly full", 98), worker("full", 100)];
  expect(limits(planOffers(ready(30), workers))).toEqual({ a: 10, b: 10, "nearly full": 2 });
});

test("a worker is offered only what it can load", () => {
  expect(limits(planOffers(ready(4, 2), [worker("old", 0), worker("new", 50, { version: 2 })]))).toEqual({ new: 4 });
});

test("a run that avoids a worker goes to another, however busy", () => {
  const avoiding = [{ ...ready(1)[0], avoids: "idle" }];
  expect(limits(planOffers(avoiding, [worker("busy", 9), worker("idle", 2)]))).toEqual({ busy: 1 });
});
