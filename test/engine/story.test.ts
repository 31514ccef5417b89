import { expect, test } from "vitest";
import { getOperation } from "@/lib/services/engine/run-parts/operations";
import { eraseRun } from "@/lib/services/engine/runs/erase";
import { getStory } from "@/lib/services/engine/story/read";
import { intent } from "@/test/support/bare-worker";
import { advanceClock } from "@/test/support/clock";
import { openEngineWithRules } from "@/test/support/rules";

const CARD = "4242-secret";
const person = (role: string) => ({ kind: "user", id: role, name: role, role });
const outlineOf = ({ items }) => items.map((entry) => entry.event?.type ?? entry.name ?? `×${entry.times}`);

test("values are masked for an operator, and withheld from a viewer and once erased", async () => {
  const { caller, start, query } = await openEngineWithRules();
  await query(`update agents set declaration = declaration || '{"secrets": ["card"]}'`);
  const [run] = await start();
  const { runId } = run;
  await run.call("think", { model: "large", usage: { inputTokens: 7, costUsd: 0.5 }, result: { text: "I will pay" } });
  await run.call("look up", { details: { card: CARD, order: 1 }, result: { card: CARD } });
  await run.call("download", { result: "x".repeat(200_000) });
  await run.effect("pay", { card: CARD }, { fails: true });
  await run.send({ type: "done", result: JSON.stringify({ card: CARD }) });
  const as = (role: string) => ({ ...caller, actor: person(role) });

  const story = await getStory(as("operator"), { runId });
  const card = { $pausepoint: "secret" };
  expect(story.items).toMatchObject([
    { event: { type: "run.started" }, value: null },
    { isModelCall: true, model: "large", usage: { costUsd: 0.5 }, reply: { text: "I will pay" } },
    { details: { card, order: 1 }, result: { card } },
    { result: { $pausepoint: "cut" } },
    { kind: "effect", status: "failed", details: { card }, error: { message: "refused" } },
    { event: { type: "run.completed" }, value: { card } },
  ]);
  expect(await query("select kind from payload_openings where actor_id = 'operator'")).toEqual([{ kind: "story" }]);
  const { operationId } = story.items[2];
  expect((await getOperation(as("operator"), { runId, operationId })).details).toEqual({ card, order: 1 });
  expect(JSON.stringify(await getStory(caller, { runId }))).toContain(CARD);

  const values = /"(details|reply|result|error|value)":/;
  const ofViewer = await getStory(as("viewer"), { runId });
  expect(ofViewer.withheld).toBe("forbidden");
  expect(outlineOf(ofViewer)).toEqual(outlineOf(story));
  expect(JSON.stringify(ofViewer)).not.toMatch(values);

  await eraseRun(caller, { runId, reason: "Asked" });
  const erased = await getStory(caller, { runId });
  expect(erased.withheld).toBe("erased");
  expect(JSON.stringify(erased)).not.toMatch(values);
  expect(await query("select name from payloads")).toEqual([]);
  // A trail's signatures are hashes of details and results.
  expect(await query("select meter -> 'trail' as trail from runs")).toEqual([{ trail: null }]);
});

test("a loop longer than a page is one fold, whose totals are the run's, and it can be opened", async () => {
  const { caller, start, worker } = await openEngineWithRules();
  const [run] = await start();
  const { runId } = run;
  let keys = 0;
  const call = (label: string, rest: object) => ({
    ...{ type: "call_ended", key: `call-${++keys}`, label, durationMs: 600_000, outcome: { value: "1" } },
    ...rest,
  });
  const round = () => [
    call("search", { details: "{}" }),
    call("think", { usage: { inputTokens: 10, outputTokens: 1, costUsd: 0.01 } }),
    call("read", { details: "{}", outcome: { error: '{"name":"Error","message":"no"}' }, usage: { inputTokens: 1 } }),
  ];
  await run.effect("mail", 1);
  for (const rounds of [163, 250]) {
    const more = Array.from({ length: rounds - keys / 3 }, round);
    await worker.commit([run.partWith(...more.flat())]);
    const story = await getStory(caller, { runId });
    expect(outlineOf(story)).toEqual(["run.started", "mail", `×${rounds}`]);
    const { calls, effects, ...totals } = (await run.read()).usage;
    expect(story.items[2]).toMatchObject({ totals, isPartial: false, events: [{ event: { type: "rule.tripped" } }] });
  }

  const { items, nextCursor } = await getStory(caller, { runId, limit: 1 });
  expect(outlineOf(await getStory(caller, { runId, cursor: nextCursor }))).toEqual(["run.started", "mail"]);
  const [{ firstEventId: from, lastEventId }] = items;
  const each = [];
  for (let cursor = lastEventId; cursor !== null; ) {
    const page = await getStory(caller, { runId, from, cursor, unfolded: "true", limit: 100 });
    each.unshift(...outlineOf(page).filter((name) => name !== "rule.tripped"));
    cursor = page.nextCursor;
  }
  expect(each).toEqual(Array(250).fill(["search", "think", "read"]).flat());
});

test("a fold whose start is out of reach keeps its count, and says that its totals are partial", async () => {
  const { caller, start } = await openEngineWithRules();
  const [run] = await start();
  const { runId } = run;
  for (let round = 0; round < 6; round++) await run.call("search", { details: {}, usage: { costUsd: 1 } });
  const each = (await getStory(caller, { runId, unfolded: "true" })).items.filter(({ name }) => name === "search");
  const { items } = await getStory(caller, { runId, from: each[2].eventId });
  expect(items).toMatchObject([{ times: 6, isPartial: true, totals: { costUsd: 4 } }]);
});

test("an attempt that failed does not show the outcome of the retry that replaced it", async () => {
  const { caller, start } = await openEngineWithRules();
  const [run] = await start();
  const error = '{"name":"Error","message":"refused"}';
  await run.call("look", { key: "look", durationMs: 0, outcome: { error } });
  await run.send({
    type: "step_failed",
    error: { name: "Error", message: "refused" },
    retryInMs: 0,
    escapedKeys: ["look"],
  });
  await advanceClock(caller.db, "1 second");
  await run.takeAgain();
  await run.call("look", { key: "look", durationMs: 0, result: "found" });
  const { items } = await getStory(caller, { runId: run.runId });
  const [first, second] = items.filter(({ name }) => name === "look");
  expect([first.status, first.gone, first.error, first.result]).toEqual(["failed", "replaced", undefined, undefined]);
  expect(second).toMatchObject({ status: "succeeded", result: "found" });
});

test("it shows what is in flight, and the effect that a rule holds after the fold", async () => {
  const { caller, rule, start } = await openEngineWithRules();
  await rule({ repeats: 4 });
  const [run] = await start();
  await run.send({ ...intent("slow"), label: "slow" });
  await run.send({ type: "call_started", key: "think" });
  for (let round = 0; round < 4; round++) await run.effect("mail", { to: "a" });
  const { items } = await getStory(caller, { runId: run.runId });
  expect(items.filter(({ type }) => type !== "event")).toMatchObject([
    { name: "slow", status: "in_flight" },
    { times: 3, round: [{ name: "mail", status: "succeeded", details: { to: "a" }, result: expect.any(Number) }] },
    { name: "mail", status: "held", details: { to: "a" } },
    { name: "think", status: "in_flight", eventId: null },
  ]);
});
