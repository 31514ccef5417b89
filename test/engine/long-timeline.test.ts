import { randomUUID } from "node:crypto";
import { sql } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Database, queryRows } from "@/db/database";
import { type LoadedWindow, mergeOutline, mergeWindow, revisionOf } from "@/lib/client/engine/run/timeline";
import { activitiesOf } from "@/lib/domain/engine/timeline/run-timeline";
import { listEffects } from "@/lib/services/engine/effects/read";
import { readEvents } from "@/lib/services/engine/events/list";
import { placeHold } from "@/lib/services/engine/holds/place";
import { releaseHold } from "@/lib/services/engine/holds/release";
import { listMessages } from "@/lib/services/engine/messages/read";
import { listCheckpoints } from "@/lib/services/engine/run-parts/checkpoints";
import { listLeases } from "@/lib/services/engine/run-parts/leases";
import { listPauses } from "@/lib/services/engine/run-parts/pauses";
import { listStrayWrites } from "@/lib/services/engine/run-parts/stray-writes";
import { listRuns } from "@/lib/services/engine/runs/read";
import { getRecovery } from "@/lib/services/engine/runs/recovery";
import { startRun } from "@/lib/services/engine/runs/start";
import { getActivity } from "@/lib/services/engine/timeline/activity";
import { getTimelineOutline } from "@/lib/services/engine/timeline/outline";
import { MOST_LANDMARKS_OF_KIND } from "@/lib/services/engine/timeline/summary";
import { getTimelineWindow } from "@/lib/services/engine/timeline/window";
import type { Caller } from "@/lib/services/shared/context";
import { createDatabase, servicesOn } from "@/test/support/database";
import { giveRunAPast } from "@/test/support/long-run";

let db: Database;
let caller: Caller;
beforeAll(async () => {
  db = await (await createDatabase()).open();
  caller = { ...servicesOn(db), actor: { kind: "token", id: "test", name: "Test", role: "admin" } };
});
afterAll(() => db?.close());

async function runOf(steps: number) {
  const { id } = await startRun(caller, { agent: "marathon" });
  const runId = await giveRunAPast((statement) => db.orm.execute(sql.raw(statement)), id, steps);
  const [run] = (await listRuns(caller, { ids: runId })).items;
  return { runId, start: Date.parse(run.createdAt) };
}

const allEvents = (runId) => readEvents(db.orm, sql`run_id = ${runId}`, 100_000);

function record(runId: string, events: [at: number, type: string, data: object][]) {
  const rows = JSON.stringify(events.map(([at, type, data]) => ({ at: new Date(at), type, data })));
  return db.orm.execute(sql`
    insert into events (at, type, data, run_id) select *, ${runId}::uuid
    from json_to_recordset(${rows}::text::json) event(at timestamptz, type text, data jsonb)`);
}

/** How many rows of tables and indexes the database reads for `ask`, as its own statistics count them. */
function rowsRead(ask) {
  return db.transaction(async (tx) => {
    const counted = sql`
      select sum(pg_stat_get_xact_tuples_returned(oid))::int as rows from pg_class
      where relnamespace = current_schema()::regnamespace`;
    const [before] = await queryRows(tx, counted);
    await ask({ ...caller, db: { ...db, orm: tx, transaction: (work) => work(tx) } });
    const [after] = await queryRows(tx, counted);
    return after.rows - before.rows;
  });
}

test("what a run's page asks for reads no more rows for a long run than for one a fifth as long", async () => {
  const runs = [await runOf(600), await runOf(3000)];
  for (const { runId } of runs) await placeHold(caller, { scope: { runIds: [runId] } });
  const asks = {
    summary: (as, { runId }) => listRuns(as, { ids: runId }),
    outline: (as, { runId }) => getTimelineOutline(as, { runId }),
    wholeRun: (as, { runId }) => getTimelineWindow(as, { runId }),
    window: (as, { runId, start }) => getTimelineWindow(as, { runId, from: start + 50_000, to: start + 55_000 }),
    mark: (as, { runId }) => getActivity(as, { runId, mark: "checkpoint-300" }),
    children: (as, { runId }) => listRuns(as, { parentId: runId }),
    heldEffects: (as, { runId }) => listEffects(as, { runId, status: "held" }),
    unknownEffects: (as, { runId }) => listEffects(as, { runId, status: "unknown" }),
    ...Object.fromEntries(
      [listCheckpoints, listPauses, listMessages, listLeases, listStrayWrites, getRecovery].map((service) => [
        service.name,
        (as, { runId }) => service(as, { runId }),
      ]),
    ),
  };
  // A run can grow long before the database next looks at its tables, and the plans must be good either way.
  for (const statistics of ["missing", "gathered"]) {
    if (statistics === "gathered") await db.orm.execute(sql`analyze`);
    for (const [name, ask] of Object.entries(asks)) {
      const short = await rowsRead((as) => ask(as, runs[0]));
      const long = await rowsRead((as) => ask(as, runs[1]));
      // A binary search takes a few more probes. The shorter run has 2,400 events.
      expect.soft(long, `${name}, with statistics ${statistics}`).toBeLessThan(Math.min(short + 100, 2400));
    }
  }
});

test("the summary of a long run is bounded, and counts every pause, unknown effect and leak", async () => {
  const { runId, start } = await runOf(600);
  for (let pauses = 0; pauses < 2; pauses++) {
    await releaseHold(caller, { holdId: (await placeHold(caller, { scope: { runIds: [runId] } })).id });
  }
  await db.orm.execute(sql`
    update operations set status = 'unknown', settled_order = null where run_id = ${runId} and kind = 'effect' and step % 6 = 0`);
  const write = { kind: "untracked_request", description: "POST bank", operationId: null };
  await record(
    runId,
    Array.from({ length: 200 }, (_, i) => [Date.now(), "write.strayed", { ...write, leaked: i === 77 }]),
  );

  const { activities, summary } = await getTimelineWindow(caller, { runId });
  expect(activities).toEqual([]);
  const totals = {};
  for (const { kind, count } of summary.landmarks) totals[kind] = (totals[kind] ?? 0) + count;
  expect(totals).toEqual({ pause: 2, unknown_effect: 100, leak: 1, stray_write: 199 });
  expect(summary.landmarks).toHaveLength(2 * MOST_LANDMARKS_OF_KIND + 3);
  expect(summary.steps.length).toBeLessThan(16);
  expect([summary.steps[0], summary.steps.at(-1).step]).toEqual([{ at: start + 10, step: 0 }, 600]);
});

test("a window has what began steps before it or ends steps after it, and is not sent the whole of a long step", async () => {
  const { runId, start } = await runOf(0);
  const about = (kind, step) => ({ operationId: randomUUID(), key: kind, kind, step, label: null });
  const saved = (at, step) => [at, "checkpoint.saved", { number: step + 1, step, cause: "step" }];
  const [late, wait, slow] = [about("effect", 0), about("sleep", 2), about("call", 2)];
  const quick = Array.from({ length: 3000 }, (_, i) => [
    1000 + i,
    "operation.ended",
    { ...about("call", 2), status: "succeeded", durationMs: 1 },
  ]);
  const history = [
    [100, "run.assigned", { workerName: "a" }],
    [110, "operation.started", late],
    [120, "effect.unknown", late],
    [120, "run.unassigned", { cause: "lost" }],
    [130, "effect.resolved", { ...late, happened: true }],
    [140, "run.assigned", { workerName: "b" }],
    saved(150, 1),
    saved(160, 2),
    [170, "operation.started", wait],
    ...quick,
    [5000, "operation.ended", { ...slow, status: "succeeded", durationMs: 4800 }],
    [5000, "operation.ended", { ...wait, status: "succeeded", durationMs: 4830 }],
    saved(5100, 3),
    saved(5200, 4),
    [5300, "write.strayed", { kind: "late_result", leaked: true, operationId: late.operationId }],
    [5400, "run.completed", {}],
  ];
  await record(
    runId,
    history.map(([at, ...rest]) => [start + at, ...rest]),
  );

  const [from, to] = [start + 2500, start + 2502];
  const { activities } = await getTimelineWindow(caller, { runId, from, to });
  expect(activities).toEqual(
    activitiesOf(await allEvents(runId)).filter((each) => each.start <= to && each.end >= from),
  );
  const long = activities.filter((each) => each.end - each.start > 1);
  expect(long.map((each) => [each.track, each.start - start, each.end - start])).toEqual([
    ["effects", 110, 5300],
    ["workers", 140, 5400],
    ["steps", 160, 5100],
    ["waits", 170, 5000],
    ["calls", 200, 5000],
  ]);
});

test("a page that follows a run is sent only what changed, until a summary takes the place of it all", async () => {
  const { runId } = await runOf(400);
  let window: LoadedWindow;
  let outline: TimelineOutline;
  async function follow() {
    const answer = await getTimelineWindow(caller, { runId, after: window?.lastEventId });
    window = mergeWindow(window, {}, answer);
    outline = mergeOutline(outline, (await getTimelineOutline(caller, { runId })).outline);
    return answer.activities.length;
  }
  const takeSteps = (first, count) =>
    record(
      runId,
      Array.from({ length: count }, (_, i) => [
        Date.now(),
        "checkpoint.saved",
        { number: first + i + 1, step: first + i, cause: "step" },
      ]),
    );

  expect(await follow()).toBeGreaterThan(1600);
  expect(await follow()).toBe(0);
  const revision = revisionOf(outline, "message.");
  await record(runId, [[Date.now(), "run.assigned", { workerName: "b" }]]);
  for (const first of [401, 403]) {
    await takeSteps(first, 2);
    expect(await follow()).toBeLessThan(12);
    expect(window.activities).toEqual(activitiesOf(await allEvents(runId)));
  }
  expect(revisionOf(outline, "message.")).toBe(revision);

  // So many events follow the message that the page never sees it, and must still fetch the inbox again.
  await record(runId, [[Date.now(), "message.sent", {}]]);
  await takeSteps(405, 500);
  await follow();
  expect(revisionOf(outline, "message.")).toBeGreaterThan(revision);
  expect(window).toMatchObject({ activities: [], summary: { landmarks: [] } });
});
