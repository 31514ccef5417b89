import { afterAll, beforeAll, expect, test } from "vitest";
import { postgresServer, runSql } from "@/test/support/postgres";
import { startServer, type TestServer } from "@/test/support/server";
import { cookieOf, createDatabaseWithAdmin, postSignIn } from "@/test/support/sign-in";
import { waitFor } from "@/test/support/wait";

const origin = "https://pausepoint.example.com";
let first: TestServer;
let second: TestServer;

beforeAll(async () => {
  const database = await createDatabaseWithAdmin("postgres");
  const env = { PAUSEPOINT_PUBLIC_URL: origin, PAUSEPOINT_DATABASE_POOL_SIZE: "1" };
  [first, second] = await Promise.all([startServer({ database, env }), startServer({ database, env })]);
});
afterAll(() => Promise.all([first.stop(), second.stop()]));

test("under a public URL the cookie is secure, and no other origin may sign in", async () => {
  expect((await postSignIn(first.url, { origin })).headers.get("set-cookie")).toMatch(/; Secure/);
  expect((await postSignIn(first.url)).status).toBe(403);
});

test("one replica's session works on another, twenty requests at once on a pool of one", async () => {
  const cookie = cookieOf(await postSignIn(first.url, { origin }));
  const create = () =>
    fetch(`${second.url}/api/v1/tokens`, {
      method: "POST",
      headers: { cookie, origin, "content-type": "application/json" },
      body: JSON.stringify({ name: "Test", role: "viewer" }),
    });
  const answers = await Promise.all(Array.from({ length: 20 }, create));
  expect(answers.map(({ status }) => status)).toEqual(Array(20).fill(201));
});

test("without its database a server is alive but not ready, and recovers", async () => {
  const name = new URL(first.database.env.DATABASE_URL).pathname.slice(1);
  const asSuperuser = async (query: string) => runSql(`${await postgresServer()}/postgres`, query);
  const statusOf = async (path: string) => (await fetch(first.url + path)).status;

  await asSuperuser(`alter database ${name} allow_connections false`);
  await asSuperuser(`select pg_terminate_backend(pid, 30000) from pg_stat_activity where datname = '${name}'`);
  expect([await statusOf("/healthz"), await statusOf("/readyz")]).toEqual([200, 503]);

  await asSuperuser(`alter database ${name} allow_connections true`);
  await waitFor("readiness", async () => (await statusOf("/readyz")) === 200);
});
