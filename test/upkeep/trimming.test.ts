/** The tests share a database and its clock, so each has an agent of its own, and they run one after another. */
import { randomBytes, randomUUID } from "node:crypto";
import { sql } from "drizzle-orm";
import { afterAll, expect, test } from "vitest";
import { queryRows } from "@/db/database";
import { systemActor } from "@/lib/domain/shared/actors";
import { getReview } from "@/lib/services/assurance/reviews/get";
import { closeReview, openReview } from "@/lib/services/assurance/reviews/open-and-close";
import { renewReport } from "@/lib/services/assurance/reviews/reports";
import { resolveEffect } from "@/lib/services/engine/effects/decide";
import { placeHold } from "@/lib/services/engine/holds/place";
import { releaseHold } from "@/lib/services/engine/holds/release";
import { sendMessage } from "@/lib/services/engine/messages/send";
import { findHold } from "@/lib/services/engine/queries/holds";
import { previewRewind, rewindRun } from "@/lib/services/engine/runs/rewind";
import { startRun } from "@/lib/services/engine/runs/start";
import { tellNews } from "@/lib/services/engine/streams/news";
import { readTrimmed } from "@/lib/services/engine/trims/boundary";
import { applyRetention } from "@/lib/services/upkeep/retention/apply";
import { configureTrimming } from "@/lib/services/upkeep/storage/configure-trimming";
import { getStorage } from "@/lib/services/upkeep/storage/get";
import { measureStorage } from "@/lib/services/upkeep/storage/measure";
import { advanceClock } from "@/test/support/clock";
import { createDatabase, servicesOn } from "@/test/support/database";
import { readEventsAndRetain } from "@/test/support/retention";
import { serviceWorker } from "@/test/support/service-worker";

const db = await (await createDatabase()).open();
afterAll(() => db.close());
const caller = { ...servicesOn(db), actor: systemActor };
const query = (text: string) => queryRows(db.orm, sql.raw(text));
const postgresTest = test.skipIf(db.kind !== "postgres");

async function trimAfter(interval: string, services = caller) {
  await advanceClock(db, interval);
  await readEventsAndRetain(services);
}

/** A run that the test drives item by item, as its worker. */
async function startDriven() {
  const agent = `agent-${randomUUID()}`;
  const { id: runId } = await startRun(caller, { agent });
  let worker = await serviceWorker(caller, [agent]);
  let [owned] = await worker.claim();
  const send = (item) => owned.send(item);
  const save = (state = "{}", cause = "step") => send({ type: "checkpoint", cause, version: 1, state });
  await save("{}", "init");
  const intend = (key: string, more = {}) =>
    send({ type: "effect_intent", kind: "effect", key, idempotent: false, reconcilable: false, ...more });
  const run = {
    runId,
    agent,
    send,
    save,
    intend,
    sender: () => owned.send,
    async effect(key: string, intent = {}, end = {}) {
      const { operationId } = await intend(key, intent);
      await send({ type: "effect_ended", operationId, outcome: { value: "1" }, durationMs: 1, ...end });
      return operationId;
    },
    async steps(count: number, state?: string) {
      for (let step = 0; step < count; step++) await save(state);
    },
    /** Gives the function that releases the hold and takes the run up again. */
    async pause() {
      await worker.leave();
      const { id: holdId } = await placeHold(caller, { scope: { runIds: [runId] } });
      return async () => {
        await releaseHold(caller, { holdId });
        await advanceClock(db, "1 minute");
        worker = await serviceWorker(caller, [agent]);
        [owned] = await worker.claim();
        return holdId;
      };
    },
    async rewind(checkpoint: number) {
      const resume = await run.pause();
      await rewindRun(caller, { runId, checkpoint, acceptRepeats: true });
      return resume();
    },
    firstKept: async () => (await readTrimmed(db.orm, runId))?.firstCheckpoint,
    column: async (table: string, column: string) =>
      (await query(`select ${column} as value from ${table} where run_id = '${runId}' order by 1`)).map(
        ({ value }) => value,
      ),
  };
  return run;
}

/** Builds the report as the job does once the hold is long over, which makes it final. */
async function finishReport(holdId: string) {
  await advanceClock(db, "1 hour");
  await db.transaction(async (tx) => renewReport(tx, await findHold(tx, holdId)));
}

test("a new database trims by the age of finished runs, until an admin says otherwise", async () => {
  const run = await startDriven();
  await run.steps(12);
  await trimAfter("29 days");
  await trimAfter("2 days", { ...caller, retention: { runsDays: null, historyDays: null } });
  await configureTrimming(caller, { enabled: false });
  await trimAfter("1 day");
  expect(await run.firstKept()).toBeUndefined();
  await configureTrimming(caller, { enabled: true });
  await trimAfter("1 day");
  expect(await run.firstKept()).toBe(4);

  await configureTrimming(caller, { keepHours: 6 });
  await run.steps(3);
  await advanceClock(db, "5 hours");
  await run.steps(12);
  await trimAfter("2 hours");
  expect((await run.column("checkpoints", "number"))[0]).toBe(16);
  await configureTrimming(caller, { keepHours: null });
});

test("events that the trust tally and the alerts have not read are kept", async () => {
  const run = await startDriven();
  await run.steps(12);
  await advanceClock(db, "31 days");
  await applyRetention(caller);
  expect(await run.firstKept()).toBeUndefined();
  await readEventsAndRetain(caller);
  expect(await run.firstKept()).toBe(4);
});

test("old rows go with their payloads, and an unsettled effect stays until its repeat is answered", async () => {
  const run = await startDriven();
  const { runId } = run;
  const [charge, timedOut] = [{ details: '{"cents":5}' }, { outcome: { error: "{}" }, maybePerformed: "It timed out" }];
  await run.effect("plain", charge);
  const effectId = await run.effect("charge", charge, timedOut);
  await run.effect("put", { ...charge, idempotent: true }, timedOut);
  const takeAndRelease = async (ttlMs: number) => {
    const lease = { id: randomUUID(), name: "lock", args: "{}", value: "1" };
    for (const status of ["held", "released"])
      await run.send({ type: "lease", lease, status, ttlMs, onPause: "renew", elapsedMs: 0 });
  };
  await takeAndRelease(1);
  await takeAndRelease(3_600_000);
  for (const body of ["read", "unread"]) await sendMessage(caller, { runId, body });
  await run.send({ type: "wait", kind: "receive", key: "next" });
  await run.steps(12);
  const kinds = async () =>
    (await run.column("payloads", "name")).map((name) => name.split(":")[0]).filter((kind) => kind !== "state");

  await trimAfter("31 days");
  expect(await run.column("operations", "key")).toEqual(["charge", "put"]);
  expect(await run.column("messages", "number")).toEqual([2]);
  expect(await kinds()).toEqual([
    "details",
    "details",
    "input",
    "lease-args",
    "lease-value",
    "message",
    "outcome",
    "outcome",
  ]);

  expect(await run.intend("charge", charge)).toMatchObject({ type: "held" });
  await resolveEffect(caller, { runId, effectId, happened: true, result: "receipt" });
  expect(await run.intend("charge", charge)).toEqual({ type: "settled", outcome: { value: '"receipt"' } });
  await run.effect("put", { ...charge, idempotent: true });
  await run.send({ type: "wait", kind: "receive", key: "next" });
  await run.steps(12);
  await trimAfter("31 days");
  expect(await kinds()).toEqual(["input"]);
  expect(await run.column("events", "distinct type")).toEqual(["checkpoint.saved", "run.assigned", "run.started"]);
});

test("an effect whose worker was lost can still report late, as a leak", async () => {
  const run = await startDriven();
  const { runId } = run;
  const { operationId } = await run.intend("pay");
  const sendAsLostWorker = run.sender();
  const resume = await run.pause();
  await resolveEffect(caller, { runId, effectId: operationId, happened: false });
  const first = await resume();
  await run.save();
  const second = await (await run.pause())();
  await run.steps(12);
  for (const holdId of [first, second]) {
    await finishReport(holdId);
    await closeReview(caller, { holdId });
  }
  await trimAfter("31 days");
  expect(await run.column("pauses", "hold_id")).toEqual([second]);

  await sendAsLostWorker({ type: "effect_ended", operationId, outcome: { value: "1" }, durationMs: 1 });
  await run.steps(12);
  await trimAfter("31 days");
  expect([await run.firstKept(), await run.column("operations", "leaked")]).toEqual([17, [true]]);
});

test("a rewind keeps its target, and the effects and children that it set aside", async () => {
  const run = await startDriven();
  const { runId } = run;
  const childAgent = `${run.agent}.child`;
  const spawn = async () =>
    (await run.send({ type: "spawn", key: "child", agent: childAgent, input: "{}" })).outcome.value;
  await run.steps(20);
  await run.effect("pay");
  const childId = await spawn();
  const [child] = await (await serviceWorker(caller, [childAgent])).claim();
  await child.send({ type: "checkpoint", cause: "init", version: 1, state: "{}" });
  await child.send({ type: "done", result: "1" });
  await run.steps(12);
  await advanceClock(db, "31 days");
  const holdId = await run.rewind(3);
  await run.steps(12);
  await trimAfter("1 minute");
  expect(await run.firstKept()).toBeUndefined();

  await finishReport(holdId);
  await trimAfter("31 days");
  expect(await readTrimmed(db.orm, runId)).toMatchObject({ firstCheckpoint: 36, firstStep: 5 });
  expect((await previewRewind(caller, { runId, checkpoint: 36 })).total).toBe(1);
  await run.steps(6);
  expect(await spawn()).toBe(childId);
  expect(await query(`select status from runs where parent_id = '${runId}'`)).toEqual([{ status: "completed" }]);
});

postgresTest("trimming leaves a run alone while a rewind of it is under way", async () => {
  const run = await startDriven();
  await run.steps(12);
  const resume = await run.pause();
  await advanceClock(db, "31 days");
  const trimsBeforeCommit = (work) =>
    db.transaction(async (tx) => {
      const result = await work(tx);
      await readEventsAndRetain(caller);
      return result;
    });
  await rewindRun({ ...caller, db: { ...db, transaction: trimsBeforeCommit } }, { runId: run.runId, checkpoint: 1 });
  await readEventsAndRetain(caller);
  expect(await run.firstKept()).toBeUndefined();
  const holdId = await resume();
  await run.save();
  await finishReport(holdId);
});

test("a stream that is trimmed after a rewind does not leave its reader at `paused`", async () => {
  const run = await startDriven();
  await run.steps(8);
  const resume = await run.pause();
  await tellNews(caller, [run.runId]);
  await rewindRun(caller, { runId: run.runId, checkpoint: 1 });
  const holdId = await resume();
  await run.send({ type: "chunks", emitted: 1, values: ["1"] });
  await run.steps(12);
  await finishReport(holdId);
  await trimAfter("31 days");
  const kept = await query(`select type from stream_parts where run_id = '${run.runId}' order by last_offset`);
  expect(kept).toEqual([{ type: "paused" }, { type: "resumed" }]);
});

test("an open review keeps its runs' history, and its report outlasts the trim", async () => {
  const run = await startDriven();
  await run.steps(2);
  const holdId = await (await run.pause())();
  await run.steps(14);
  await openReview(caller, { holdId });
  await finishReport(holdId);
  const { figures } = await getReview(caller, { holdId });
  await trimAfter("31 days");
  expect(await run.firstKept()).toBe(3);
  expect((await getStorage(caller)).heldBackBy.holdsUnderReview).toBe(1);

  await closeReview(caller, { holdId });
  await trimAfter("4 days");
  expect(await run.firstKept()).toBe(8);
  expect(await run.column("hold_members", "hold_id")).toEqual([]);
  // A later event of the run would make the report due again.
  await query(`update hold_reports set due_at = now() where hold_id = '${holdId}'`);
  await finishReport(holdId);
  expect((await getReview(caller, { holdId })).figures).toEqual(figures);
});

test("a failed resume keeps its run's history until it is resolved", async () => {
  const run = await startDriven();
  await query(`insert into failed_resumes (id, agent, run_id, pause_id, handover, is_drill, cause, message, step, work_lost_ms, created_at)
    values (gen_random_uuid(), 'a', '${run.runId}', gen_random_uuid(), false, false, 'step_failed', '', 0, 0, now())`);
  await run.steps(12);
  await trimAfter("31 days");
  expect(await run.firstKept()).toBeUndefined();
  await query("update failed_resumes set resolved_at = now(), resolution = 'Fixed'");
  await trimAfter("1 minute");
  expect(await run.firstKept()).toBe(4);
});

test("storage shows an agent growing, and shrinking when it is trimmed", async () => {
  const measure = async () => {
    await advanceClock(db, "1 day");
    await measureStorage(caller);
    return (await getStorage(caller)).agents.find(({ agent }) => agent === run.agent);
  };
  const run = await startDriven();
  expect(await measure()).toMatchObject({ growthBytes: null });
  // Each of these states takes about 30 kB, once it has been compressed.
  await run.steps(20, JSON.stringify(randomBytes(30_000).toString("base64")));
  expect((await measure()).growthBytes).toBeGreaterThan(20 * 30_000);
  await trimAfter("31 days");
  expect((await measure()).growthBytes).toBeLessThan(-10 * 30_000);
});
