import { sql } from "drizzle-orm";
import { describe, test } from "vitest";
import { queryRows } from "@/db/database";
import { openDatabase } from "@/db/drivers/open";
import { isUnavailable } from "@/db/errors";
import { HOLD_LOCK } from "@/db/hold-lock";
import { createDatabase } from "@/test/support/database";
import { startDatabaseProxy } from "@/test/support/database-proxy";
import { startPgBouncer } from "@/test/support/pgbouncer";
import { cookieOf, createDatabaseWithAdmin, postSignIn } from "@/test/support/sign-in";
import { hasProgram } from "@/test/support/system-programs";
import { waitFor } from "@/test/support/wait";
import { expectCleanPause, startStage } from "./stage";

const routes = hasProgram("pgbouncer") ? ["directly", "through PgBouncer"] : ["directly"];

async function proxyTo(onTestFinished, database, route = "directly") {
  const pooler = route === "directly" ? null : await startPgBouncer(database.env.DATABASE_URL);
  const proxy = await startDatabaseProxy(pooler?.url ?? database.env.DATABASE_URL);
  onTestFinished(() => {
    proxy.close();
    pooler?.stop();
  });
  return proxy;
}

async function startBehindProxy(onTestFinished, { route = "directly", env = {} } = {}) {
  const database = await createDatabaseWithAdmin("postgres");
  const proxy = await proxyTo(onTestFinished, database, route);
  const stage = await startStage(onTestFinished, { database, env: { DATABASE_URL: proxy.url, ...env } });
  return { database, proxy, stage };
}

describe.concurrent("a server whose database does not answer", () => {
  test.for(routes)("pauses at one press, within the budget (%s)", async (route, { expect, onTestFinished }) => {
    const { proxy, stage } = await startBehindProxy(onTestFinished, { route });
    const runId = await stage.startWork();
    proxy.silence();
    expect((await stage.press()).status).toBe(201);
    await expectCleanPause(expect, stage, runId);
    expect(await stage.holds()).toHaveLength(1);
    expect(stage.server.output()).toContain("went silent");
  });

  test("places one hold, whether the silence falls before its commit or after", async ({ expect, onTestFinished }) => {
    const { proxy, stage } = await startBehindProxy(onTestFinished);
    // From here its backend has the hold lock, and waits for the rest of a statement: PostgreSQL would never end it.
    const inside = proxy.silenceAt(/insert into "holds"/);
    expect((await stage.press({ labels: { try: "1" } })).status).toBe(201);
    await inside;

    const committed = proxy.silenceAt([/insert into "holds"/, /commit\0/]);
    expect((await stage.press({ labels: { try: "2" } })).status).toBe(201);
    await committed;
    expect((await stage.holds()).map(({ scope }) => scope.labels.try)).toEqual(["2", "1"]);
    expect((await stage.api.get("/audit?action=placeHold")).items).toHaveLength(2);

    const cookie = cookieOf(await postSignIn(stage.server.url));
    proxy.silence();
    const asPerson = { authorization: "", cookie, origin: stage.server.url };
    expect((await stage.press({ all: true }, asPerson)).status).toBe(201);

    proxy.silence();
    expect(await stage.server.stop()).toBe(0);
  });

  test("with no way to its database, says so, keeps its workers, and then raises the order that it lost", async ({
    expect,
    onTestFinished,
  }) => {
    const env = { PAUSEPOINT_WORKER_TIMEOUT_MS: "6000", PAUSEPOINT_DATABASE_TIMEOUT_MS: "1000" };
    const { database, proxy, stage } = await startBehindProxy(onTestFinished, { env });
    await stage.startWork();
    const mend = proxy.blackHole();
    const answers = await Promise.all([
      stage.readiness(),
      stage.press(),
      stage.press({ all: true }, { authorization: `Bearer ${stage.server.token}` }),
      stage.press({ all: true }, { authorization: "Bearer nobody's" }),
    ]);
    expect(answers.map(({ status }) => status)).toEqual([503, 503, 503, 503]);
    expect(stage.server.output()).toContain("an order to pause was not carried out");

    mend();
    const { count, message } = await stage.alertOf("pause_failed");
    expect(count).toBe(2);
    expect(message).toMatch(/^Admin token asked to pause all runs on .* The database cannot be reached/);
    await stage.outside.reached(`write ${stage.writes().length + 2}`);
    expect(await database.sql("select from events where type = 'worker.lost'")).toEqual([]);
    expect(await stage.holds()).toEqual([]);
  });

  test("with its hold lock stuck, is not ready, and raises the order that waits", async ({
    expect,
    onTestFinished,
  }) => {
    const { database, stage } = await startBehindProxy(onTestFinished);
    const holder = `select pg_advisory_lock(${HOLD_LOCK}), pg_sleep(80)`;
    const holding = `from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'`;
    const cancelled = database.sql(holder).catch(() => {});
    await waitFor("the hold lock to be taken", async () => (await database.sql(`select ${holding}`)).length > 0);
    const pressed = stage.press();
    await waitFor("a 503", async () => /held the lock/.test((await stage.readiness()).why));
    expect((await stage.alertOf("pause_failed")).message).toContain("still waiting");

    await database.sql(`select pg_cancel_backend(pid) ${holding}`);
    await cancelled;
    expect((await pressed).status).toBe(201);
    expect(stage.server.output()).not.toContain("went silent");
  });
});

describe.concurrent.for(routes)("the watchdog, connected %s", (route) => {
  async function open(onTestFinished, options = {}, query = "") {
    const database = await createDatabase("postgres");
    const proxy = await proxyTo(onTestFinished, database, route);
    const silences = [];
    const onSilent = () => silences.push(true);
    const db = await openDatabase({ url: proxy.url + query, timeoutMs: 1000, onSilent, ...options });
    onTestFinished(() => db.close());
    return { database, proxy, db, silences };
  }

  test("leaves slow statements, waits for locks and queues alone", async ({ expect, onTestFinished }) => {
    const { db, silences } = await open(onTestFinished, { poolSize: 3 }, "?application_name=ours");
    const takeLock = (seconds) =>
      db.transaction((tx) => tx.execute(sql`select pg_advisory_xact_lock(1), pg_sleep(${seconds})`));
    await Promise.all([
      takeLock(4),
      takeLock(0),
      ...[3.5, 0, 0, 0, 0].map((seconds) => db.orm.execute(sql`select pg_sleep(${seconds})`)),
      takeLock(0),
    ]);
    expect(silences).toEqual([]);
  });

  test("finds one silent connection among others that work", async ({ expect, onTestFinished }) => {
    const { proxy, db, silences } = await open(onTestFinished);
    let isOver = false;
    const lost = db.transaction(async (tx) => {
      proxy.silence();
      const others = waitFor("the end", () => db.orm.execute(sql`select`).then(...Array(2).fill(() => isOver)));
      await tx.execute(sql`select`).finally(() => {
        isOver = true;
        return others;
      });
    });
    await expect(lost).rejects.toSatisfy(isUnavailable);
    expect(silences).toHaveLength(1);
  });

  test("finds a BEGIN that has no answer", async ({ expect, onTestFinished }) => {
    const { proxy, db } = await open(onTestFinished);
    void proxy.silenceAt(/begin/, "before");
    await expect(db.transaction((tx) => tx.execute(sql`select`))).rejects.toSatisfy(isUnavailable);
    expect(await queryRows(db.orm, sql`select 1 as one`)).toEqual([{ one: 1 }]);
  });
});

describe.concurrent("a silent connection", () => {
  test("of another replica, cut off inside a statement, loses the hold lock", async ({ expect, onTestFinished }) => {
    const database = await createDatabase("postgres");
    const proxy = await proxyTo(onTestFinished, database);
    const cutOff = await openDatabase({ url: proxy.url });
    const db = await openDatabase({ url: database.env.DATABASE_URL, timeoutMs: 1000, idleInTransactionMs: 1000 });
    onTestFinished(() => Promise.all([cutOff.close(), db.close()]));
    const takeHoldLock = sql.raw(`select pg_advisory_xact_lock(${HOLD_LOCK})`);
    const silenced = proxy.silenceAt(/half_sent/);
    cutOff
      .transaction(async (tx) => {
        await tx.execute(takeHoldLock);
        await tx.execute(sql`select ${"text"}::text as half_sent`);
      })
      .catch(() => {});
    await silenced;
    const holder =
      "select state from pg_stat_activity where datname = current_database() and query like '%as half_sent'";
    await waitFor("its backend to wait", async () => (await database.sql(holder))[0]?.state === "active");
    await db.transaction((tx) => tx.execute(takeHoldLock));
    expect(await database.sql(holder)).toEqual([]);
  });

  test("that listens is replaced", async ({ expect, onTestFinished }) => {
    const database = await createDatabase("postgres");
    const proxy = await proxyTo(onTestFinished, database);
    const db = await openDatabase({ url: proxy.url, timeoutMs: 1000 });
    onTestFinished(() => db.close());
    const notices = [];
    await db.listen("news", (payload) => notices.push(payload));
    proxy.silence();
    await waitFor("a notice", async () => (await database.sql("notify news, 'again'")) && notices.length > 0);
    expect(notices[0]).toBe("again");
  });
});
