import { getTableName, sql } from "drizzle-orm";
import { readTables } from "@/db/backup/catalog";
import { queryRows } from "@/db/database";
import { retentionJob } from "@/lib/services/upkeep/jobs";
import { runParts } from "@/lib/services/upkeep/retention/runs";
import { readSettings } from "@/server/shared/settings";
import { advanceClock } from "@/test/support/clock";
import { servicesOn } from "@/test/support/database";
import { sceneTest } from "@/test/support/scene";
import { waitFor } from "@/test/support/wait";

const test = sceneTest();

test("retention removes old finished runs whole, and nothing that is still needed", async ({ scene, expect }) => {
  const { outside, server, client } = scene;
  const worker = await scene.worker();
  const finish = async (...start) => {
    const id = await scene.start(...start);
    await scene.result(id);
    return id;
  };
  /** A run that a hold covered, and that then finished. */
  async function finishAfterHold() {
    const hold = await client.pause({ agent: scene.agent("counter") });
    const id = await scene.start("counter", { to: 1, tag: "held" });
    await client.resume(hold.id);
    await scene.result(id);
    return { id, holdId: hold.id };
  }
  await scene.api.post("/rules", { name: "Two", scope: { all: true }, when: { effects: 1 }, mode: "observe" });
  const plain = await finish("counter", { to: 2, tag: "plain" });
  const emitter = await finish("keeper", { value: "word", emits: true });
  const family = await finish("parent", { depth: 2 });
  const [reviewed, unreviewed] = [await finishAfterHold(), await finishAfterHold()];
  const evidence = await finish("counter", { to: 0 });
  outside.stall("write-unsure 0");
  const unsure = await scene.start("counter", { to: 1, tag: "-unsure" });
  await outside.reached("write-unsure 0");
  await scene.api.post(`/runs/${unsure}/kill`, { reason: "With its effect in flight" });

  // One paused at its third step, and a paused parent whose child has ended and is yet to be joined.
  const answers = [outside.stall("think 2"), outside.stall("confirm")];
  const paused = await scene.start("counter", { to: 4 });
  const parent = await scene.start("parent", { depth: 1 });
  await Promise.all([outside.reached("think 2"), outside.reached("confirm", 2)]);
  const resumes = [await scene.paused(paused), await scene.paused(parent)];
  const child = (await scene.api.get(`/runs?agent=${scene.agent("payer")}&status=paused`)).items[0].id;
  await scene.api.post(`/runs/${child}/kill`, { reason: "Not needed" });
  await scene.api.post(`/holds/${reviewed.holdId}/review/open`);
  const reported = `select from hold_reports where hold_id = '${unreviewed.holdId}'`;
  await waitFor("the hold's report", async () => (await server.database.sql(reported)).length > 0);
  await worker.stop();
  await server.stop();

  const db = await server.database.open();
  const query = (text: string) => queryRows(db.orm, sql.raw(text));
  const idsIn = async (table: string, column = "id") =>
    (await query(`select distinct ${column} as id from ${table} where ${column} is not null`)).map(({ id }) => id);
  async function retain(env = {}) {
    const [job, services] = [retentionJob(), { ...servicesOn(db), retention: readSettings(env).retention }];
    for (const _pass of ["at start", "later"]) await job.run(services, new AbortController().signal);
  }
  // As time would: the reports on released holds become final.
  await query(`update hold_reports set due_at = null where hold_id in ('${reviewed.holdId}', '${unreviewed.holdId}')`);
  await query(`insert into failed_resumes (id, agent, run_id, pause_id, handover, is_drill, cause, message, step, work_lost_ms, created_at)
    values (gen_random_uuid(), 'a', '${evidence}', gen_random_uuid(), false, false, 'step_failed', '', 0, 0, now())`);
  // More than fit in one batch.
  await query(
    `insert into events (at, type, run_id, data) select now(), 'run.advanced', '${plain}', '{}' from generate_series(1, 2500)`,
  );
  const lasting = () =>
    query(
      "select (select count(*) from audit_entries) a, (select count(*) from failed_resumes) f, (select count(*) from agent_builds) b",
    );
  const [all, lastingBefore] = [await idsIn("runs"), await lasting()];

  await advanceClock(db, "29 days");
  await retain();
  await advanceClock(db, "61 days");
  await retain({ PAUSEPOINT_KEEP_RUNS_DAYS: "forever" });
  expect(await idsIn("runs")).toHaveLength(all.length);
  expect(all).toContain(family);
  expect(await idsIn("stream_parts", "run_id")).toEqual([emitter]);

  await retain();
  const kept = [paused, parent, child, reviewed.id, evidence, unsure];
  expect((await idsIn("runs")).toSorted()).toEqual(kept.toSorted());
  const withRunIds = (await readTables(db.orm)).filter(({ columns }) => columns.some(({ name }) => name === "run_id"));
  // A new table about runs must go with them, or be named here.
  const others = withRunIds.map(({ name }) => name).filter((name) => !runParts.map(getTableName).includes(name));
  expect(others.toSorted()).toEqual(["failed_resumes", "nudges", "restore_checks", "rule_trips"]);
  for (const table of runParts)
    expect(kept).toEqual(expect.arrayContaining(await idsIn(getTableName(table), "run_id")));
  expect(await idsIn("holds")).toContain(unreviewed.holdId);
  expect(await idsIn("rule_trips", "run_id")).toContain(plain);

  await query("update reviews set closed_at = now(), closed_by = '{}'");
  await query(`update operations set status = 'failed' where run_id = '${unsure}' and status = 'unknown'`);
  await advanceClock(db, "400 days");
  await retain();
  for (const id of [reviewed.id, unsure]) expect(await idsIn("runs")).not.toContain(id);
  for (const [table, column] of [["holds"], ["hold_reports", "hold_id"], ["events", "hold_id"]]) {
    expect(await idsIn(table, column)).toContain(reviewed.holdId);
    expect(await idsIn(table, column)).not.toContain(unreviewed.holdId);
  }
  expect(await idsIn("rule_trips")).toEqual([]);
  expect([await idsIn("workers"), await idsIn("expired_runs"), await lasting()]).toEqual([[], [], lastingBefore]);
  await db.close();

  await server.restart();
  await scene.worker();
  for (const go of [...answers, ...resumes]) await go();
  expect([await scene.result(paused), await scene.result(parent)]).toEqual([4, "ChildKilledError"]);
  expect(outside.names().filter((name) => /^write \d/.test(name))).toEqual([0, 1, 2, 3].map((at) => `write ${at}`));
});
