import { readdirSync } from "node:fs";
import { join } from "node:path";
import { hashPassword } from "better-auth/crypto";
import { createClient } from "pausepoint/sdk";
import { expect, onTestFinished, test } from "vitest";
import { commandOf, projectWith, recordedSdk } from "@/test/compatibility/versions";
import { apiOf } from "@/test/support/api";
import { runCli } from "@/test/support/cli";
import { createDatabase, type TestDatabase } from "@/test/support/database";
import { startOutside } from "@/test/support/outside";
import { type ServerOptions, startServer } from "@/test/support/server";
import { admin, cookieOf, postSignIn } from "@/test/support/sign-in";
import { waitFor } from "@/test/support/wait";
import { startWorker } from "@/test/support/worker";

const command = commandOf("0.1.0");

async function start(options: ServerOptions) {
  const server = await startServer(options);
  onTestFinished(() => server.kill());
  return server;
}

const sessionOf = (response: Response) => ({ authorization: "", cookie: cookieOf(response) });

/** Version 0.1.0 creates its first admin only in the dashboard, so the rows are written here as it writes them. */
async function addAdmin(database: TestDatabase) {
  await database.sql(`insert into users (id, name, email, role) values ('first', 'First', '${admin.email}', 'admin')`);
  await database.sql(`insert into accounts (id, user_id, account_id, provider_id, password)
    values ('first', 'first', 'first', 'credential', '${await hashPassword(admin.password)}')`);
}

function accept(link: string, url: string) {
  return fetch(`${url}/api/auth/links/join`, {
    method: "POST",
    headers: { "content-type": "application/json", origin: url },
    body: JSON.stringify({ ...admin, token: new URL(link).searchParams.get("token") }),
  });
}

test("a rolling upgrade from 0.1.0 takes two steps, and its tokens, links, sessions and workers go on working", async () => {
  const database = await createDatabase("postgres", { empty: true });
  const [old, outside] = [await start({ database, command }), await startOutside()];
  onTestFinished(() => outside.close());
  const onOld = apiOf(old);
  await addAdmin(database);
  const adminSession = sessionOf(await postSignIn(old.url));
  const invitation = await onOld.post("/invitations", { email: "later@example.com", role: "operator" });
  const secretFor = async (role: string, agents?: string[]) =>
    (await onOld.post("/tokens", { name: role, role, agents })).token;
  const tokens = {
    worker: await secretFor("worker", ["*"]),
    operator: await secretFor("operator"),
    admin: await secretFor("admin"),
  };
  const program = join(projectWith(recordedSdk("0.1.0")), "worker.ts");
  async function oldWorkerOn({ url }) {
    const worker = await startWorker(
      { PAUSEPOINT_URL: url, PAUSEPOINT_TOKEN: tokens.worker, OUTSIDE_URL: outside.url },
      program,
    );
    onTestFinished(() => worker.kill());
    return worker;
  }
  const firstWorker = await oldWorkerOn(old);

  // The first step: both versions serve, and either may pause what the other resumes.
  const current = await start({ database });
  const [onCurrent, operator] = [apiOf(current), apiOf({ url: current.url, token: tokens.operator })];
  await oldWorkerOn(current);
  const statusesOf = (api, ids: string[]) => Promise.all(ids.map(async (id) => (await api.get(`/runs/${id}`)).status));
  const untilAll = (api, ids: string[], wanted: string) =>
    waitFor(`the runs to be ${wanted}`, async () => (await statusesOf(api, ids)).every((status) => status === wanted));
  const orders: string[] = [];
  async function pauseMidPayment(pauser, round: string) {
    const own = ["a", "b", "c", "d"].map((letter) => round + letter);
    orders.push(...own);
    const answers = own.map((order) => outside.stall(`pay-${order}`));
    const ids = await Promise.all(
      own.map(async (order) => (await pauser.post("/runs", { agent: "payer", input: { order } })).id),
    );
    for (const order of own) await outside.reached(`pay-${order}`);
    const hold = await pauser.post("/holds", { scope: { all: true } });
    for (const api of [onOld, operator]) expect(await statusesOf(api, ids)).toEqual(own.map(() => "pausing"));
    for (const answer of answers) answer();
    for (const api of [onOld, operator]) await untilAll(api, ids, "paused");
    return { ids, holdId: hold.id };
  }
  const first = await pauseMidPayment(operator, "first");
  await onOld.post(`/holds/${first.holdId}/release`);
  await untilAll(onOld, first.ids, "completed");

  const [{ id: adminId }] = (await onCurrent.get("/members")).items;
  const misread = [
    ["POST", "/projects", { name: "staging" }],
    ["POST", "/tokens", { name: "chat", role: "client", agents: ["payer"] }],
    ["POST", "/tokens", { name: "brief", role: "viewer", expiresAt: new Date(Date.now() + 3_600_000) }],
    ["POST", "/tokens", { name: "narrow", role: "admin", project: "default" }],
    ["POST", "/holds", { scope: { all: true }, locked: true }],
    ["POST", "/holds", { scope: { allProjects: true } }],
    ["POST", "/holds", { scope: { effect: "pay" } }],
    ["POST", "/holds", { scope: { agent: "payer", labels: { team: "a" } } }],
    ["GET", `/runs/${first.ids[0]}/stream`],
    ["PATCH", `/holds/${first.holdId}`, { locked: true }],
    ["POST", "/invitations", { email: "narrow@example.com", role: "admin", project: "default" }],
    ["PATCH", `/members/${adminId}`, { role: "operator", project: "*" }],
  ];
  for (const request of misread)
    expect([request, (await onCurrent.send(...request)).body.error?.message]).toEqual([
      request,
      expect.stringContaining("version 0.1.0 would"),
    ]);
  const madeByCurrent = await onCurrent.post("/tokens", { name: "plain", role: "viewer" });
  await apiOf({ url: old.url, token: madeByCurrent.token }).get("/runs");

  // One can still go back.
  await old.restart();
  expect(await onCurrent.get("/upgrade")).toEqual({ finished: false, olderReplicas: true });
  expect((await onCurrent.send("POST", "/upgrade/finish", {})).body.error.message).toContain("still connected");
  const second = await pauseMidPayment(onOld, "second");

  // The second step, while those runs are paused.
  await firstWorker.stop();
  await old.stop();
  await waitFor("its connections to close", async () => !(await onCurrent.get("/upgrade")).olderReplicas);
  expect(await onCurrent.post("/upgrade/finish")).toEqual({ finished: true, olderReplicas: false });
  await expect(old.restart()).rejects.toThrow("migrated by a later version");

  await onCurrent.post("/projects", { name: "staging" });
  const invited = sessionOf(await accept(invitation.url, current.url));
  const projectsOf = async (api) => (await api.get("/projects")).items.map(({ name }) => name);
  for (const headers of [adminSession, { authorization: `Bearer ${tokens.admin}` }])
    expect(await projectsOf(apiOf(current, headers))).toEqual(["default", "staging"]);
  for (const headers of [
    invited,
    { authorization: `Bearer ${tokens.operator}` },
    { authorization: `Bearer ${tokens.worker}` },
  ])
    expect(await projectsOf(apiOf(current, headers))).toEqual(["default"]);

  await operator.post(`/holds/${second.holdId}/release`);
  await untilAll(operator, second.ids, "completed");
  expect(orders.map((order) => outside.count(`pay-${order}`))).toEqual(orders.map(() => 1));
  expect(await onCurrent.get("/audit/verify")).toMatchObject({ intact: true });
}, 180_000);

test("an embedded database of 0.1.0 takes both steps by itself, after keeping a backup that 0.1.0 can restore", async () => {
  const database = await createDatabase("embedded", { empty: true });
  const old = await start({ database, command });
  const run = await apiOf(old).post("/runs", { agent: "payer", input: "kept" });
  // It cannot refuse a start because of a hold, so it must not take one that asks for that.
  const client = createClient({ url: old.url, token: old.token });
  await expect(client.start("payer", null, { ifHeld: "refuse" })).rejects.toMatchObject({ code: "invalid_input" });
  expect((await client.list()).items).toHaveLength(1);
  await old.stop();

  const current = await start({ database });
  expect(await apiOf(current).get(`/runs/${run.id}`)).toMatchObject({ input: "kept" });
  await apiOf(current).post("/projects", { name: "staging" });
  await current.restart();
  const folder = database.env.PAUSEPOINT_DATA_DIR;
  const backups = readdirSync(folder).filter((name) => name.endsWith(".backup"));
  expect(backups).toHaveLength(1);
  expect(current.output()).toContain(backups[0]);

  const target = await createDatabase("postgres", { empty: true });
  expect(await (await runCli(["restore", join(folder, backups[0])], target.env, [], command)).exited).toBe(0);
  expect(await target.sql("select id from runs")).toEqual([{ id: run.id }]);
}, 180_000);
