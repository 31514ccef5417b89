import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { runLeaseTask } from "./lease-functions.ts";
import { agentOf, latch, never, TestRun, turns } from "./run.test-support.ts";

let testRun = new TestRun();
let lock = {};
beforeEach(() => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  testRun = new TestRun();
  let tokens = 0;
  const acquire = vi.fn(() => ++tokens);
  lock = { ttlMs: 3000, onPause: "renew", acquire, renew: vi.fn(() => ({ held: true })), release: vi.fn() };
});
afterEach(() => void vi.useRealTimers());

const lost = (why) => ({ status: "blocked", code: "lease_lost", message: expect.stringContaining(why) });
const locking = (then) =>
  agentOf(async (_, ctx) => then(ctx, await ctx.lease("lock", "lock", "row")), { leases: { lock } });
const holding = () => locking((ctx) => ctx.receive("never"));
const reading = () => locking((ctx, lease) => ctx.done([lease.value, ctx.leaseValue(lease)]));

async function pass(ms) {
  for (let passed = 0; passed < ms; passed += 50) {
    await turns(5);
    vi.advanceTimersByTime(50);
  }
  await turns();
}

test("it is renewed at a third of its lifetime, and left alone when the execution stops", async () => {
  lock.renew.mockImplementation((value) => ({ held: true, value: value + 10 }));
  const execution = testRun.execute(holding());
  await turns();
  await pass(2000);
  execution.signal("pause");
  await execution.ended;
  expect(testRun.sent("lease").map(({ lease }) => lease.value)).toEqual(["1", "11", "21"]);
  expect(lock.renew).toHaveBeenLastCalledWith(11, { args: "row", runId: "run", leaseId: expect.any(String) });
  expect(lock.release).not.toHaveBeenCalled();
  expect(vi.getTimerCount()).toBe(0);
});

test("a release is stored before its operation ends, and ends the renewals", async () => {
  testRun.execute(locking((ctx, lease) => ctx.release("unlock", lease).then(() => ctx.receive("never"))));
  await turns();
  await pass(4000);
  expect(testRun.items.slice(-3)).toMatchObject([{ status: "released" }, { type: "effect_ended" }, { type: "wait" }]);
  expect(lock.renew).not.toHaveBeenCalled();
});

test.each([
  ["refused", () => ({ held: false })],
  ["expired", () => Promise.reject(new Error("unreachable"))],
  ["expired", never],
])("when it is %s the execution drains, and starts no further effect", async (why, renew) => {
  const [slow, next] = [latch(), vi.fn()];
  lock.renew.mockImplementation(renew);
  const execution = testRun.execute(locking((ctx) => ctx.effect("a", () => slow).then(() => ctx.effect("b", next))));
  await turns();
  await pass(3000);
  slow.open();
  await pass(1000);
  await execution.ended;
  expect(testRun.items.slice(-3)).toMatchObject([{ type: "effect_ended" }, { status: "lost" }, { type: "blocked" }]);
  expect(testRun.result).toEqual(lost(why));
  expect(next).not.toHaveBeenCalled();
});

test("a lapse is noticed between an admission and its effect, even if no timer has fired", async () => {
  const perform = vi.fn();
  const freeze = ({ key }) => key === "write" && vi.spyOn(performance, "now").mockReturnValue(performance.now() + 3000);
  await testRun.execute(
    locking((ctx) => ctx.effect("write", perform)),
    { after: freeze },
  ).ended;
  vi.restoreAllMocks();
  expect(perform).not.toHaveBeenCalled();
  expect(testRun.sent("effect_ended").at(-1).notPerformed).toBe(true);
  expect(testRun.result).toEqual(lost("expired"));
});

test.each([
  ["renew", "held", true, [1, 1]],
  ["renew", "held", false, lost("refused")],
  ["release", "held", false, [1, 2]],
  ["release", "suspended", true, [1, 2]],
])("on resume: policy %s, stored as %s, still ours: %s", async (onPause, status, held, result) => {
  lock.onPause = onPause;
  await testRun.pauseOnceSettled(holding());
  for (const lease of testRun.run.leases.values()) lease.status = status;
  lock.renew.mockReturnValue({ held });
  expect(await testRun.finish(reading())).toEqual(result);
});

test("on resume a lease that cannot be had is lost before any step, unless a pause comes first", async () => {
  const step = vi.fn();
  await testRun.pauseOnceSettled(holding());
  lock.renew.mockRejectedValue(new Error("unreachable"));
  await testRun.pauseOnceSettled(agentOf(step, { leases: { lock } }));
  expect(testRun.items).toMatchObject([{ type: "stopped" }]);
  testRun.execute(agentOf(step, { leases: { lock } }));
  await pass(2000);
  expect(testRun.result).toEqual(lost("unreachable"));
  expect(step).not.toHaveBeenCalled();
});

test.each([
  ["renew", () => ({ held: true, value: 2 }), { result: "done", value: "2" }],
  ["renew", () => ({ held: false }), { result: "lost" }],
  ["renew", () => true, { result: "failed" }],
  ["release", () => {}, { result: "done" }],
  ["release", () => Promise.reject(new Error("down")), { result: "failed" }],
])("a task to %s it is answered: %#", async (action, fn, answer) => {
  lock[action] = fn;
  const lease = { id: "id", name: "lock", args: "0", value: "1", status: "held" };
  const note = await runLeaseTask(holding(), { runId: "run", taskId: "task", action, lease }, () => {});
  expect(note).toMatchObject({ type: "lease_task", leaseId: "id", taskId: "task", ...answer });
});
