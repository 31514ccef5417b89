import { expect, test } from "vitest";
import { createWorker, defineAgent } from "../index.ts";
import { declare } from "./declaration.ts";

const same = (state) => state;
const minimal = { name: "sample", init: () => ({}), step: same };
const lease = { ttlMs: 1000, onPause: "renew", acquire: same, renew: same, release: same };

test.each([
  [{ name: "two words" }, "name must be"],
  [{ step: undefined }, "step must be a function"],
  [{ version: 1.5 }, "version must be a whole number"],
  [{ migrations: {} }, 'has no "migrations"'],
  [{ version: 2, migrate: { 1: same } }, "each key of migrate"],
  [{ version: 2, migrate: { 3: same } }, "each key of migrate"],
  [{ version: 4, migrate: { 2: same, 4: same } }, "unbroken chain"],
  [{ version: 2, replays: [1] }, "each of replays"],
  [{ schema: { parse: same } }, "a Standard Schema"],
  [{ secrets: "password" }, "secrets must be a list"],
  [{ drill: { input: { fn: same } } }, "drill.input.fn is a function"],
  [{ retry: { attempts: 0 } }, "retry.attempts"],
  [{ budget: { drainMs: Number.NaN } }, "budget.drainMs"],
  [{ overrun: "kill" }, "overrun must be"],
  [{ leases: { lock: { ...lease, ttlMs: undefined } } }, "leases.lock.ttlMs"],
  [{ leases: { lock: { ...lease, onPause: "keep" } } }, "leases.lock.onPause"],
])("%o is refused", (change, message) => {
  const refusal = expect.objectContaining({ code: "invalid_definition", message: expect.stringContaining(message) });
  expect(() => defineAgent({ ...minimal, ...change })).toThrow(refusal);
});

test("the declaration tells the server what the agent can load", () => {
  const options = {
    version: 4,
    migrate: { 3: same, 4: same },
    replays: [3],
    budget: { drainMs: 5 },
    drill: { input: 1 },
  };
  expect(declare(defineAgent({ ...minimal, ...options }))).toEqual({
    name: "sample",
    version: 4,
    migratesFrom: [2, 3],
    replays: [3],
    secrets: [],
    settings: { budget: { signalMs: 1000, drainMs: 5, checkpointMs: 5000 } },
    drillInput: "1",
  });
});

test.each([
  [{ agents: [] }, "at least one agent"],
  [{ agents: [defineAgent(minimal), defineAgent(minimal)] }, 'Two agents are named "sample"'],
  [{ concurrency: 0 }, "concurrency"],
  [{ url: "localhost:3000" }, "url must be"],
  [{ token: "" }, "PAUSEPOINT_TOKEN"],
  [{ token: "two\nlines" }, "The token has"],
])("a worker with bad options is refused: %#", (change, message) => {
  expect(() => createWorker({ agents: [defineAgent(minimal)], token: "token", ...change })).toThrow(message);
});
