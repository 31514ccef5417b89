import { randomUUID } from "node:crypto";
import { sql } from "drizzle-orm";
import { describe, expect, test } from "vitest";
import { limits } from "@/sdk/src/protocol";
import { attachTo } from "@/test/support/attached";
import { advanceClock } from "@/test/support/clock";
import { startCompany } from "@/test/support/company";
import { serviceWorker } from "@/test/support/service-worker";
import { waitFor } from "@/test/support/wait";

const company = await startCompany();
const { root } = company;
const { db } = company.server.services;

const attach = (fields = {}) => attachTo(company, fields);
const statuses = async (session) => (await session.effects()).map(({ status }) => status);
const untilHeld = (session) => session.until(({ heldEffects }) => heldEffects > 0);

describe.concurrent("an attached run", () => {
  test("has one run for a key, however many ask at once, until that run ends", async () => {
    const session = await attach({ labels: { team: "red" }, via: "cron" });
    expect(await session.run()).toMatchObject({
      kind: "attached",
      status: "running",
      labels: { team: "red" },
      session: { key: "job", via: "cron" },
    });
    expect((await session.open()).id).toBe(session.id);
    await session.api.post(`/sessions/${session.id}/end`);
    const next = await Promise.all([1, 2, 3, 4].map(() => session.open()));
    expect(new Set([session.id, ...next.map(({ id }) => id)]).size).toBe(2);
    const late = await session.api.send("POST", `/sessions/${session.id}/effects`, { key: "a", name: "pay" });
    expect(late).toMatchObject({ status: 409, body: { error: { code: "wrong_state" } } });
    expect((await root.get(`/runs?kind=attached&agent=${session.agent}`)).items).toHaveLength(2);
    expect((await root.get(`/runs?kind=worker&agent=${session.agent}`)).items).toEqual([]);
  });

  test("admits a key once, and gives a lost admission again only while it is in force", async () => {
    const session = await attach();
    const racing = await Promise.all([1, 2, 3].map(() => session.ask("raced")));
    expect(racing.map(({ decision }) => decision).sort()).toEqual(["admitted", "duplicate", "duplicate"]);

    const path = `/sessions/${session.id}/effects`;
    const ask = async () =>
      (await session.api.send("POST", path, { key: "a", name: "pay" }, { "idempotency-key": "first" })).body;
    const admitted = await ask();
    expect(admitted.decision).toBe("admitted");
    await session.pause();
    expect(await ask()).toEqual(admitted);
    expect(await session.ask("a")).toMatchObject({ decision: "duplicate", status: "in_flight" });
    await session.end(admitted, "succeeded", { result: 7 });
    expect(await ask()).toMatchObject({ decision: "duplicate", status: "succeeded", effectId: admitted.effectId });
  });

  test("is pausing while an effect is open, paused after its end, and running after the release", async () => {
    const session = await attach();
    const first = await session.ask("a");
    const hold = await session.pause();
    expect(await session.ask("b")).toMatchObject({ decision: "held", heldFor: "pause" });
    expect(await session.run()).toMatchObject({ status: "pausing", pause: { phase: "drain", waitingOn: "effects" } });
    expect((await root.get(`/holds/${hold.id}`)).stoppedAt).toBeNull();

    await session.end(first, "succeeded");
    const pause = { attached: true, idle: false, clean: true, checkpointMs: null };
    expect(await session.run()).toMatchObject({ status: "paused", doubts: [], heldEffects: 1, pause });
    await hold.resume();
    expect((await session.run()).status).toBe("running");
    expect(await statuses(session)).toEqual(["succeeded", "held"]);
    expect((await session.ask("b")).decision).toBe("admitted");
  });

  test("starts paused under a hold on its labels, and is never given to a worker of the same agent", async () => {
    const team = randomUUID();
    const session = await attach({ labels: { team } });
    const worker = await serviceWorker(await company.callerIn("default"), [session.agent]);
    const hold = await session.pause({ labels: { team } });
    expect((await session.open({ key: "second" })).status).toBe("paused");
    await hold.resume();
    await session.until(({ pause }) => pause?.releasedAt);
    expect(await worker.claim()).toEqual([]);
    expect(await session.run()).toMatchObject({ status: "running", epoch: 0, overdue: null });
  });

  test("is let go at once by a release in the middle of its drain, and that pause is not clean", async () => {
    const session = await attach();
    const first = await session.ask("a");
    await (await session.pause()).resume();
    expect((await session.ask("b")).decision).toBe("admitted");
    expect(await session.run()).toMatchObject({ status: "running", pause: { calledOff: true, clean: false } });
    expect((await session.end(first, "succeeded")).status).toBe("succeeded");
  });

  test("has an unknown effect once an end is overdue, and a late success after the stop is a leak", async () => {
    const session = await attach();
    const effect = await session.ask("a", { timeoutMs: 600_000 });
    const hold = await session.pause();
    await session.api.post(`/sessions/${session.id}/effects/${effect.effectId}/extend`, { timeoutMs: 1 });
    const paused = await session.until("paused");
    expect(paused).toMatchObject({ doubts: [{ kind: "unknown_effect" }], pause: { clean: false } });
    expect((await root.get(`/holds/${hold.id}`)).inDoubt).toBe(1);
    expect((await session.api.get(`/sessions/${session.id}`)).unreported).toMatchObject([
      { key: "a", status: "unknown" },
    ]);

    await session.end(effect, "succeeded");
    expect(await session.effects()).toMatchObject([{ status: "succeeded", leaked: true }]);
    expect((await session.run()).doubts).toMatchObject([{ kind: "leak" }]);
  });

  test("settles an overdue effect by its late end, and takes the next equal one for new work", async () => {
    const session = await attach();
    const effect = await session.ask("a", { details: { to: "Ada" }, timeoutMs: 1 });
    await waitFor("the expiry", async () => (await statuses(session))[0] === "unknown");
    await session.end(effect, "succeeded");
    expect(await session.effects()).toMatchObject([{ status: "succeeded", leaked: false }]);
    expect((await session.ask("b", { details: { to: "Ada" } })).decision).toBe("admitted");
  });

  test.for([
    [true, { decision: "duplicate", status: "succeeded" }],
    [false, { decision: "admitted" }],
  ])("holds the repeat of an unknown effect until an operator says that happened is %s", async ([happened, answer]) => {
    const session = await attach();
    const first = await session.ask("a", { details: { to: "Ada", cents: 5 } });
    await session.end(first, "unknown");
    const details = { cents: 5, to: "Ada" };
    expect(await session.ask("b", { details })).toMatchObject({ decision: "held", heldFor: "unknown_effect" });
    expect((await session.ask("other", { details: { to: "Bo" } })).decision).toBe("admitted");
    expect((await session.ask("knowing", { details, ifRepeat: "admit" })).decision).toBe("admitted");
    expect((await session.run()).status).toBe("running");

    const waiting = session.ask("b", { details, waitMs: 80_000 });
    await session.decide(first, "resolve", { happened });
    expect(await waiting).toMatchObject(answer);
  });

  test("tells every held repeat that the first happened, and a new key too if none of those has heard", async () => {
    const session = await attach();
    const decisions = async (details, ...keys) => {
      const answers = [];
      for (const key of keys) answers.push((await session.ask(`${details} ${key}`, { details })).decision);
      return answers;
    };
    for (const [details, keys] of Object.entries({ heard: ["c", "b", "d"], unheard: ["d", "c", "e"] })) {
      const first = await session.ask(details, { details });
      await session.end(first, "unknown");
      expect(await decisions(details, "b", "c")).toEqual(["held", "held"]);
      await session.decide(first, "resolve", { happened: true });
      expect(await decisions(details, ...keys)).toEqual(["duplicate", "duplicate", "admitted"]);
    }
  });

  test("does not let a late failure undo an operator's finding that the effect happened", async () => {
    const session = await attach();
    const first = await session.ask("a", { details: 1 });
    await session.end(first, "unknown");
    await session.decide(first, "resolve", { happened: true });
    await expect(session.end(first, "failed")).rejects.toThrow("already ended, as succeeded");
    expect((await session.ask("b", { details: 1 })).decision).toBe("duplicate");
  });

  test("keeps a late error, and takes a late success for a leak only while the hold on its ended run stands", async () => {
    const session = await attach();
    const [early, late, failed] = [await session.ask("a"), await session.ask("b"), await session.ask("c")];
    const hold = await session.pause();
    await session.api.post(`/sessions/${session.id}/end`);
    await session.end(early, "succeeded");
    await hold.resume();
    await session.end(late, "succeeded");
    await session.end(failed, "failed", { result: "No such order" });
    expect((await session.effects()).map(({ leaked }) => leaked)).toEqual([true, false, false]);
    expect(JSON.stringify(await root.get(`/runs/${session.id}/operations/${failed.effectId}`))).toContain(
      "No such order",
    );
  });

  test("admits nothing for a waiting request whose token has been revoked", async () => {
    const session = await attach();
    const { id, token } = await root.post("/tokens", { name: "test", role: "worker", agents: [session.agent] });
    const hold = await session.pause();
    const body = { key: "a", name: "pay", waitMs: 80_000 };
    const waiting = company.apiWith(token).send("POST", `/sessions/${session.id}/effects`, body);
    await untilHeld(session);
    await root.post(`/tokens/${id}/revoke`);
    await hold.resume();
    expect([(await waiting).status, await statuses(session)]).toEqual([401, ["held"]]);
  });

  test("takes the agent's word that a failure is certain, whatever the error says", async () => {
    const session = await attach();
    const effect = await session.ask("a", { details: 1 });
    await session.end(effect, "failed", { result: { name: "TimeoutError", code: "ETIMEDOUT" } });
    expect(await statuses(session)).toEqual(["failed"]);
  });

  test("is told of a rejection under the same key, and once under a new key", async () => {
    const session = await attach();
    const hold = await session.pause();
    const waiting = session.ask("a", { waitMs: 80_000 });
    await untilHeld(session);
    const [{ id: effectId }] = await session.effects();
    await session.decide({ effectId }, "reject", { reason: 'Not "that" account' });
    const rejected = { effectId, decision: "rejected", reason: 'Not "that" account' };
    expect(await waiting).toEqual(rejected);

    await session.decide(await session.ask("b", { details: { to: "Bo" } }), "reject", { reason: "Too much" });
    const gate = await session.api.get(`/sessions/${session.id}`);
    expect(gate).toMatchObject({ open: false, rejections: [{ key: "b", reason: "Too much" }] });
    await hold.resume();
    expect(await session.ask("a")).toEqual(rejected);
    expect(await session.ask("c", { details: { to: "Bo" } })).toMatchObject({
      decision: "rejected",
      reason: "Too much",
    });
    expect((await session.ask("c", { details: { to: "Bo" } })).decision).toBe("rejected");
    expect((await session.ask("d", { details: { to: "Bo" } })).decision).toBe("admitted");
  });

  test("admits a waiting request on the release, but not one whose sender has left", async () => {
    const session = await attach();
    const hold = await session.pause();
    const leave = new AbortController();
    const leaving = fetch(`${company.url}/api/v1/sessions/${session.id}/effects`, {
      method: "POST",
      headers: { authorization: `Bearer ${session.secret}`, "content-type": "application/json" },
      body: JSON.stringify({ key: "left", name: "pay", waitMs: 80_000 }),
      signal: leave.signal,
    }).catch(() => {});
    await untilHeld(session);
    leave.abort();
    await leaving;
    const staying = session.ask("stayed", { waitMs: 80_000 });
    const watching = session.api.get(`/sessions/${session.id}?waitMs=80000`);
    await session.until(({ heldEffects }) => heldEffects === 2);
    await hold.resume();
    expect((await staying).decision).toBe("admitted");
    expect((await watching).open).toBe(true);

    // By the end of another wait, the request that left has had its turn to look at the open gate.
    const other = await attach();
    await other.pause();
    expect((await other.ask("a", { waitMs: 500 })).decision).toBe("held");
    expect(await statuses(session)).toEqual(["held", "in_flight"]);
  });

  test.for(["abort", "kill", "end"])("leaves an open effect unknown, and its stop in doubt, on %s", async (how) => {
    const session = await attach();
    await session.ask("a");
    const hold = await session.pause();
    if (how === "abort") await root.post("/runs/abort-effects", { runIds: [session.id] });
    if (how === "kill") await root.post(`/runs/${session.id}/kill`, { reason: "Enough" });
    if (how === "end") await session.api.post(`/sessions/${session.id}/end`);
    expect(await statuses(session)).toEqual(["unknown"]);
    expect(await session.run()).toMatchObject({ doubts: [{ kind: "unknown_effect" }], pause: { clean: false } });
    expect((await root.get(`/holds/${hold.id}`)).inDoubt).toBe(1);
  });

  test("rejects everything once it is killed, for as long as its key is asked to stay", async () => {
    const session = await attach();
    await root.post(`/runs/${session.id}/kill`, { reason: "It loops" });
    expect(await session.ask("a")).toMatchObject({ decision: "rejected", reason: expect.stringContaining("It loops") });
    expect(await session.open({ ifKilled: "stay" })).toMatchObject({ id: session.id, status: "killed" });
    expect((await session.open()).status).toBe("running");
  });

  test("refuses the commands that need a checkpoint or a worker", async () => {
    const session = await attach();
    await session.pause();
    const bodies = { advance: {}, retry: {}, rewind: { checkpoint: 0 }, messages: { body: "hello" } };
    for (const [command, body] of Object.entries(bodies)) {
      const answer = await root.send("POST", `/runs/${session.id}/${command}`, body);
      expect(answer, command).toMatchObject({
        status: 409,
        body: { error: { message: expect.stringContaining("attached") } },
      });
    }
  });

  test("can be reached only with a token that lists its agent, and is never a worker's run", async () => {
    const [session, stranger] = [await attach(), await attach()];
    const opened = await stranger.api.send("POST", "/sessions", { agent: session.agent, key: "job" });
    expect(opened.status).toBe(403);
    const { id: workersRunId } = await root.post("/runs", { agent: stranger.agent });
    for (const id of [session.id, workersRunId]) {
      expect((await stranger.api.send("POST", `/sessions/${id}/effects`, { key: "a", name: "pay" })).status).toBe(404);
      expect((await stranger.api.send("POST", `/sessions/${id}/end`, {})).status).toBe(404);
      expect((await stranger.api.send("GET", `/sessions/${id}`)).status).toBe(404);
    }
  });

  test("refuses a report that cannot be true, and takes the same one twice", async () => {
    const session = await attach();
    const effect = await session.ask("a");
    await session.pause();
    const held = await session.ask("b");
    await expect(session.end(held, "succeeded")).rejects.toThrow("never admitted");
    await expect(session.end(effect, "succeeded", { notPerformed: true })).rejects.toThrow("notPerformed");
    expect(await session.end(effect, "failed")).toEqual(await session.end(effect, "failed"));
    await expect(session.end(effect, "succeeded")).rejects.toThrow("already ended, as failed");
  });

  test("keeps details as plain JSON, and refuses more than the limit", async () => {
    const session = await attach();
    await session.ask("a", { details: { $pausepoint: "Date", text: "a\u0000b" } });
    expect(JSON.stringify((await session.effects())[0].details)).toContain('"Date"');
    await expect(session.ask("b", { details: "x".repeat(limits.detailsBytes) })).rejects.toThrow("413");
  });

  test("keeps only its newest held effects", async () => {
    const session = await attach();
    await session.pause();
    for (let count = 0; count <= 100; count++) await session.ask(`try ${count}`);
    const keys = (await session.effects()).map(({ key }) => key);
    expect([keys.length, keys.includes("try 100")]).toEqual([100, true]);
  });

  test("ends by itself when its journal is full", async () => {
    const session = await attach();
    await db.orm.execute(
      sql`update runs set journal_length = ${limits.journalOperations - 1} where id = ${session.id}`,
    );
    await session.end(await session.ask("a"), "succeeded");
    expect(await session.run()).toMatchObject({ status: "completed", warnings: [] });
  });

  test("stops recording calls when it is full, if a hold keeps it from ending", async () => {
    const session = await attach();
    await session.pause();
    await session.until("paused");
    await db.orm.execute(
      sql`update runs set journal_length = ${limits.journalOperations - 1} where id = ${session.id}`,
    );
    for (const key of ["a", "b"]) await session.api.post(`/sessions/${session.id}/calls`, { key, name: "read" });
    expect(await session.run()).toMatchObject({ status: "paused", journalLength: limits.journalOperations });
  });
});

test("silence ends a run unless it is held or waits, and a held effect that is not asked for again is dropped", async () => {
  const [silent, held, resumed] = [await attach({ idleMs: 90_000 }), await attach({ idleMs: 90_000 }), await attach()];
  await held.pause();
  const hold = await resumed.pause();
  await resumed.ask("a");
  await hold.resume();
  await resumed.until(({ pause }) => pause?.releasedAt);

  const patient = await attach({ idleMs: 90_000 });
  const first = await patient.ask("a", { details: 1 });
  await patient.end(first, "unknown");
  const repeat = patient.ask("b", { details: 1, waitMs: 600_000 });
  await untilHeld(patient);

  await advanceClock(db, "2 minutes");
  await silent.until("completed");
  const { items } = await root.get(`/runs/${silent.id}/events`);
  expect(items.at(-1)).toMatchObject({ type: "run.completed", data: { cause: "silence" } });
  await resumed.until(({ heldEffects }) => heldEffects === 0);
  expect([(await held.run()).status, (await resumed.run()).status]).toEqual(["paused", "running"]);
  expect((await resumed.ask("a")).decision).toBe("admitted");
  await patient.decide(first, "resolve", { happened: false });
  expect((await repeat).decision).toBe("admitted");
});

describe.concurrent("what an attached run reports", () => {
  async function ruled(when) {
    const session = await attach();
    await root.post("/rules", { name: "Limit", scope: { agent: session.agent }, when, mode: "pause" });
    const path = `/sessions/${session.id}/calls`;
    const call = (key: string, more = {}) => session.api.post(path, { key, name: "search", ...more });
    return { session, path, call };
  }

  test("counts once, and a cost limit holds the next effect and says why", async () => {
    const { session, call } = await ruled({ costUsd: 3 });
    const model = session.agent;
    await root.post("/prices", { model, inputUsdPerMillion: 1, outputUsdPerMillion: 2 });
    const thought = { name: "think", model, usage: { inputTokens: 500_000, outputTokens: 250_000 } };
    for (const key of ["a", "a", "b"]) expect(await call(key, thought)).toEqual({ open: true, reason: null });
    await session.end(await session.ask("first"), "succeeded", { usage: { costUsd: 1 } });

    const reason = `The rule "Limit" has paused this agent's tools. $3.00 spent in one run. The limit is $3.00.`;
    expect(await session.ask("second")).toMatchObject({ decision: "held", heldFor: "pause", reason });
    expect(await call("c")).toEqual({ open: false, reason });
    const { usage, holdIds } = await session.until("paused");
    expect(usage).toMatchObject({ inputTokens: 1_000_000, costUsd: 3, calls: 3, effects: 1 });
    await root.post(`/holds/${holdIds[0]}/release`);
    expect((await session.ask("second")).decision).toBe("admitted");
  });

  test("forms a loop of equal reads, but not of pages or of polls", async () => {
    const { call } = await ruled({ repeats: 3 });
    // Each began before the one before it ended.
    const read = async (result, pollingAfterMs) =>
      (await call(randomUUID(), { details: { query: "a" }, result, pollingAfterMs, durationMs: 60_000 })).open;
    for (const page of [1, 2, 3]) expect(await read(page, 600_000)).toBe(true);
    for (const _poll of [1, 2, 3]) expect(await read("running", 0)).toBe(true);
    expect([await read("none", 600_000), await read("none", 600_000), await read("none", 600_000)]).toEqual([
      true,
      true,
      false,
    ]);
  });

  test("is refused if it takes an effect's key, gives a model details, or comes after the run's end", async () => {
    const { session, path, call } = await ruled({ tokens: 1000 });
    await session.ask("effect");
    await call("call");
    const statusOf = async (body, to = path) => (await session.api.send("POST", to, { name: "a", ...body })).status;
    expect(await statusOf({ key: "effect" })).toBe(409);
    expect(await statusOf({ key: "call" }, `/sessions/${session.id}/effects`)).toBe(409);
    expect(await statusOf({ key: "new", model: "m", details: "prompt" })).toBe(400);
    await session.api.post(`/sessions/${session.id}/end`);
    expect(await statusOf({ key: "new" })).toBe(409);
    expect((await session.run()).usage.calls).toBe(1);
  });
});
