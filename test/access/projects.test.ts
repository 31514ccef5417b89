import { join } from "node:path";
import { sql } from "drizzle-orm";
import { describe, expect, onTestFinished, test } from "vitest";
import { dump } from "@/db/backup/dump";
import { writeBackupFile } from "@/db/backup/file";
import { checkBackup } from "@/db/backup/load";
import { queryRows } from "@/db/database";
import { openUnmigrated } from "@/db/drivers/open";
import { migrate, readMigrations } from "@/db/migrate";
import { serverTables } from "@/db/project-schemas";
import { systemActor } from "@/lib/domain/shared/actors";
import { createProject } from "@/lib/services/access/projects/create";
import { releaseDueHolds } from "@/lib/services/engine/holds/release-due";
import { getRun } from "@/lib/services/engine/runs/read";
import { callerIn } from "@/lib/services/shared/authorise";
import { restoreBackup } from "@/lib/services/upkeep/restore";
import { readSettings } from "@/server/shared/settings";
import { apiOf } from "@/test/support/api";
import { firstCheckpoint, intent } from "@/test/support/bare-worker";
import { startCompany } from "@/test/support/company";
import { createDatabase, servicesOn } from "@/test/support/database";
import { listen } from "@/test/support/event-stream";
import { scratchFolder } from "@/test/support/scratch";
import { serviceWorker } from "@/test/support/service-worker";
import { waitFor } from "@/test/support/wait";

const company = await startCompany("staging", "production");
const { root, rootIn, holderOf } = company;
const [staging, production] = [rootIn("staging"), rootIn("production")];
const idsOf = ({ items }) => items.map(({ id }) => id);

/** A run of its own agent, which a worker has and can take to the gate. */
async function runAtWork(project: string, agent: string) {
  const worker = await serviceWorker(await company.callerIn(project), [agent]);
  await rootIn(project).post("/runs", { agent });
  const run = await waitFor("a claim", async () => (await worker.claim())[0]);
  await run.send(firstCheckpoint);
  let asked = 0;
  return { ...run, isAdmitted: async () => (await run.send(intent(`pay${++asked}`))).type === "admitted" };
}

test("an added project has the same tables, indexes, constraints and triggers as default, and none of the server's", async () => {
  const shapeOf = async (schema: string) => {
    const rows = await queryRows<{ name: string; part: string }>(
      company.server.services.db.orm,
      sql`select relname as name, replace(part, ${schema} || '.', '') as part from pg_class own, lateral (
        select concat_ws(' ', attnum, attname, atttypid, attnotnull, attidentity) from pg_attribute where attrelid = own.oid and attnum > 0
        union all select pg_get_indexdef(indexrelid) from pg_index where indrelid = own.oid
        union all select pg_get_constraintdef(oid) from pg_constraint where conrelid = own.oid
        union all select tgname::text from pg_trigger where tgrelid = own.oid and not tgisinternal
        union all select reloptions::text) parts (part)
      where relkind = 'r' and relnamespace = ${schema}::text::regnamespace order by 1, 2`,
    );
    return [...rows];
  };
  const ofDefault = await shapeOf("public");
  const isCopied = ({ name }) => !serverTables.has(name) && name !== "pausepoint_migrations";
  expect(await shapeOf('"pausepoint:staging"')).toEqual(ofDefault.filter(isCopied));
  expect([...serverTables].filter((table) => !ofDefault.some(({ name }) => name === table))).toEqual([]);
});

test("a name must be new and plain", async () => {
  for (const name of ["staging", "default"]) expect((await root.send("POST", "/projects", { name })).status).toBe(409);
  for (const name of ["", "Staging", 'a"b', "*", "a/b", "x".repeat(51)])
    expect((await root.send("POST", "/projects", { name })).body.error.message).toMatch(/^name: must be/);
  expect((await staging.get("/storage")).trimming.enabled).toBe(true);
});

test("a worker is given only its own project's runs of an agent that two projects have", async () => {
  const ofStaging = await serviceWorker(await company.callerIn("staging"), ["refunds"]);
  const real = await production.post("/runs", { agent: "refunds" });
  expect(await ofStaging.claim()).toEqual([]);
  const rehearsed = await staging.post("/runs", { agent: "refunds" });
  expect((await ofStaging.claim()).map(({ runId }) => runId)).toEqual([rehearsed.id]);
  expect(idsOf(await production.get("/runs?agent=refunds"))).toEqual([real.id]);
  expect((await production.get("/workers")).items).toEqual([]);
});

test("an idempotency key is used once in each project", async () => {
  const start = async (api) =>
    (await api.send("POST", "/runs", { agent: "keyed" }, { "idempotency-key": "one" })).body.id;
  const first = await start(staging);
  expect(await start(staging)).toBe(first);
  expect(await start(production)).toEqual(expect.not.stringMatching(first));
});

test("a request names its project by a header or in its query, and never two", async () => {
  const { id } = await staging.post("/runs", { agent: "named" });
  expect((await root.send("GET", `/runs/${id}?project=staging`)).status).toBe(200);
  expect((await root.send("GET", `/runs/${id}`)).status).toBe(404);
  expect((await production.send("GET", `/runs/${id}?project=staging`)).status).toBe(400);

  const ofStaging = await holderOf({ role: "admin", project: "staging" });
  expect((await ofStaging.get("/projects")).items).toEqual([
    { name: "staging", role: "admin", url: `${company.url}/p/staging` },
  ]);
  const asked = (name: string) =>
    ofStaging.send("GET", `/runs?project=${name}`).then((answer) => JSON.stringify(answer).replace(name, ""));
  expect(await asked("production")).toBe(await asked("nowhere"));
});

test("the event stream, the metrics and the audit trail are each project's own", async () => {
  const stream = await listen(company, "/events?project=production");
  const [rehearsed, real] = [
    await staging.post("/runs", { agent: "seen" }),
    await production.post("/runs", { agent: "seen" }),
  ];
  await waitFor("the event", () => stream.received.some(({ runId }) => runId === real.id));
  expect(JSON.stringify(stream.received)).not.toContain(rehearsed.id);
  stream.close();

  const scrape = async (token: string) =>
    (await fetch(`${company.url}/metrics`, { headers: { authorization: `Bearer ${token}` } })).text();
  const holdsIn = (text: string) => text.match(/^pausepoint_holds[ {].*/gm);
  expect(holdsIn(await scrape(company.token))).toEqual([
    "pausepoint_holds 0",
    'pausepoint_holds{project="production"} 0',
    'pausepoint_holds{project="staging"} 0',
  ]);
  expect(await scrape(await company.secretFor({ role: "viewer", project: "staging" }))).not.toContain("production");

  const subjectsOf = async (api) => (await api.get("/audit")).items.map(({ action, details }) => details.id ?? action);
  const seenByItsAdmin = await subjectsOf(await holderOf({ role: "admin", project: "staging" }));
  expect(seenByItsAdmin).toContain(rehearsed.id);
  expect(seenByItsAdmin).not.toContain(real.id);
  expect(seenByItsAdmin).not.toContain("createProject");
  expect(await subjectsOf(staging)).toEqual(expect.arrayContaining([rehearsed.id, "createProject"]));
  expect(await root.get("/audit/verify")).toMatchObject({ intact: true });
});

test("an alert is raised, listed and linked in its own project only", async () => {
  await staging.send("POST", "/holds", { scope: {} });
  const [alert] = await waitFor("the alert", async () => {
    const { items } = await staging.get("/alerts");
    return items.length > 0 && items;
  });
  expect(alert).toMatchObject({ kind: "pause_failed", project: "staging", url: `${company.url}/p/staging/` });
  expect((await production.get("/alerts")).items).toEqual([]);
});

test("Alertmanager names a project in its address or in an alert's labels, and needs the right there", async () => {
  const firing = (labels: object) => ({
    alerts: [{ status: "firing", startsAt: "2026-01-01T00:00:00Z", labels: { pausepoint_agent: "noisy", ...labels } }],
  });
  const byAddress = await root.post("/alertmanager?project=staging", firing({}));
  const byLabel = await root.post("/alertmanager", firing({ pausepoint_project: "production" }));
  const ofStaging = await holderOf({ role: "operator", project: "staging" });
  expect((await ofStaging.send("POST", "/alertmanager", firing({ pausepoint_project: "default" }))).status).toBe(400);
  expect((await root.send("POST", "/alertmanager", firing({ pausepoint_all: "true" }))).status).toBe(400);
  expect((await root.get("/holds")).items).toEqual([]);
  for (const [api, { holdIds }] of [
    [staging, byAddress],
    [production, byLabel],
  ]) {
    expect(idsOf(await api.get("/holds"))).toEqual(holdIds);
    await api.post(`/holds/${holdIds[0]}/release`);
  }
});

test("a member has a role in each project, or one for all", async () => {
  const member = await company.invite({ roles: { staging: "operator", production: "viewer" } });
  const statusIn = async (project?: string) =>
    (
      await apiOf(company, member.headers).send(
        "POST",
        "/runs",
        { agent: "theirs" },
        project ? { "pausepoint-project": project } : {},
      )
    ).status;
  expect([await statusIn("staging"), await statusIn("production"), await statusIn("default")]).toEqual([201, 403, 404]);

  const change = async (fields: object) => (await root.patch(`/members/${member.id}`, fields)).roles;
  expect(await change({ role: "operator", project: "*" })).toEqual({ "*": "operator" });
  expect(await statusIn()).toBe(201);
  expect(await change({ role: "admin", project: "staging" })).toEqual({ "*": "operator", staging: "admin" });
  expect(await change({ role: "viewer" })).toEqual({ default: "viewer", staging: "admin" });
  expect((await root.send("PATCH", `/members/${member.id}`, { roles: { nowhere: "admin" } })).status).toBe(404);
});

test("a member's stream ends when they lose their role in its project", async () => {
  const member = await company.invite({ roles: { staging: "viewer", production: "viewer" } });
  const stream = await fetch(`${company.url}/api/v1/events?project=production`, { headers: member.headers });
  expect(stream.status).toBe(200);
  await root.patch(`/members/${member.id}`, { roles: { staging: "viewer" } });
  await expect(stream.text()).rejects.toThrow();
});

test("a project's admin makes and sees only that project's tokens", async () => {
  const ofStaging = await holderOf({ role: "admin", project: "staging" });
  const make = (fields: object) => ofStaging.send("POST", "/tokens", { name: "made", role: "admin", ...fields });
  expect((await make({})).body.project).toBe("staging");
  expect((await make({ project: "production" })).status).toBe(404);
  expect((await make({ project: "*" })).status).toBe(403);
  const ofDefault = await holderOf({ role: "admin", project: "default" });
  expect((await ofDefault.post("/tokens", { name: "made", role: "admin" })).project).toBe("default");
  expect((await root.post("/tokens", { name: "made", role: "admin" })).project).toBe("*");
  expect((await root.post("/tokens?project=default", { name: "made", role: "admin" })).project).toBe("default");
  expect(new Set((await ofStaging.get("/tokens")).items.map(({ project }) => project))).toEqual(new Set(["staging"]));
});

test("a backup has every project, and a restore blocks the unfinished runs of each", async () => {
  const [file, run] = [
    join(scratchFolder(), "all.backup"),
    await staging.post("/runs", { agent: "kept", input: "in staging" }),
  ];
  await dump(company.server.services.db, (batches) => writeBackupFile(file, batches));
  const target = await createDatabase(undefined, { empty: true });
  const db = await openUnmigrated(readSettings(target.env).database);
  onTestFinished(() => db.close());
  const services = servicesOn(db);
  expect((await restoreBackup(services, file, await checkBackup(file))).skippedTables).toEqual([]);
  const restored = await callerIn(services, systemActor, "staging");
  expect(await getRun(restored, { runId: run.id })).toMatchObject({ status: "blocked", input: "in staging" });

  // A later migration reaches every project's tables, and the server's only once.
  const statements = ['ALTER TABLE "holds" ADD COLUMN "note" text', 'ALTER TABLE "tokens" ADD COLUMN "note" text'];
  await migrate(db, {}, [...readMigrations(), { sql: statements, folderMillis: 99999999999999, hash: "", bps: true }]);
  await restored.db.orm.execute(sql`select holds.note, tokens.note from holds, tokens`);
  await expect(createProject(restored, { name: "behind" })).rejects.toThrow("A later version");

  await db.orm.execute(sql`drop schema "pausepoint:production" cascade`);
  expect(await servicesOn(db).projects.find("production")).toBeUndefined();
});

describe("a hold", () => {
  // Every project's jobs poll the embedded database in this one process, which makes each of these take half a minute.
  const onPostgres = test.runIf(process.env.PAUSEPOINT_TEST_DATABASE === "postgres");

  test("on all covers one project", async () => {
    const [rehearsed, real] = [await runAtWork("staging", "one"), await runAtWork("production", "one")];
    const hold = await staging.post("/holds", { scope: { all: true } });
    expect([await rehearsed.isAdmitted(), await real.isAdmitted()]).toEqual([false, true]);
    await staging.post(`/holds/${hold.id}/release`);
  });

  test("on all projects shuts every gate, has stopped only when every project has, and is released as one", async () => {
    const real = await runAtWork("production", "every");
    const hold = await root.post("/holds", { scope: { allProjects: true } });
    expect(await real.isAdmitted()).toBe(false);
    // `default` has no run at all, and its part alone would read as stopped.
    for (const seen of [
      hold,
      await root.get(`/holds/${hold.id}`),
      (await root.get("/holds")).items[0],
      (await root.get("/dashboard/overview")).holds[0],
    ]) {
      expect(seen).toMatchObject({ scope: { allProjects: true }, stoppedAt: null });
      expect(seen.counts.pausing).toBeGreaterThan(0);
      expect(seen.parts.map(({ project }) => project)).toEqual(["default", "production", "staging"]);
    }

    await root.post("/projects", { name: "later" });
    expect(await rootIn("later").post("/runs", { agent: "every" })).toMatchObject({ status: "paused" });

    const ofStaging = await holderOf({ role: "admin", project: "staging" });
    expect((await ofStaging.get(`/holds/${hold.id}`)).parts.map(({ project }) => project)).toEqual(["staging"]);
    expect((await ofStaging.send("POST", `/holds/${hold.id}/release`, {})).status).toBe(403);
    expect((await ofStaging.send("PATCH", `/holds/${hold.id}`, { reason: "mine" })).status).toBe(403);
    expect((await ofStaging.send("POST", "/holds", { scope: { allProjects: true } })).status).toBe(403);

    await production.patch(`/holds/${hold.id}`, { reason: "a leak" });
    expect((await ofStaging.get(`/audit?about=${hold.id}`)).items.map(({ action }) => action)).toEqual([
      "amendHold",
      "placeHold",
    ]);
    expect((await ofStaging.get(`/holds/${hold.id}`)).reason).toBe("a leak");
    await (await holderOf({ role: "operator", project: "*" })).post(`/holds/${hold.id}/release`);
    for (const project of ["default", "staging", "production", "later"])
      expect((await rootIn(project).get("/holds?standing=true")).items).toEqual([]);
  });

  onPostgres(
    "on all projects is changed as it stands, from a project whose part has ended, and ends everywhere at once",
    async () => {
      const inAnHour = new Date(Date.now() + 3_600_000);
      for (const _run of [1, 2, 3]) await staging.post("/runs", { agent: "ramped" });
      const { id } = await root.post("/holds", { scope: { allProjects: true }, endsAt: inAnHour });
      const partOf = async (project: string) =>
        (await root.get(`/holds/${id}`)).parts.find((part) => part.project === project);
      await root.post(`/holds/${id}/release`, { runsPerSecond: 0.001 });
      await waitFor("the empty part to end", async () => (await partOf("default")).releasedAt);
      await root.post(`/holds/${id}/release`, { runsPerSecond: 0.001, clearEndTime: true });
      expect(await root.patch(`/holds/${id}`, { reason: "slowly", locked: true })).toMatchObject({
        reason: "slowly",
        locked: true,
        endsAt: null,
        releasedAt: null,
      });
      await root.post(`/holds/${id}/release`);

      const timed = await root.post("/holds", { scope: { allProjects: true }, endsAt: inAnHour });
      const caller = await company.callerIn("default");
      await caller.db.orm.execute(sql`update holds set ends_at = now() where id = ${timed.id}`);
      await releaseDueHolds(caller);
      expect((await staging.get(`/holds/${timed.id}`)).releasedAt).not.toBeNull();
    },
  );

  onPostgres("on all projects is kept by a second press, unless some of it has been released", async () => {
    const member = apiOf(company, (await company.invite({ role: "operator", project: "*" })).headers);
    const press = async () => (await member.post("/holds", { scope: { allProjects: true } })).id;
    const run = await production.post("/runs", { agent: "twice" });
    const first = await press();
    expect(await press()).toBe(first);
    await production.post(`/holds/${first}/release`, { runIds: [run.id] });
    const second = await press();
    expect(second).not.toBe(first);
    await waitFor("the first to end everywhere", async () => (await root.get(`/holds/${first}`)).releasedAt);
    expect((await production.get(`/runs/${run.id}`)).status).toBe("paused");
    await member.post(`/holds/${second}/release`);
  });
});
