import { randomUUID } from "node:crypto";
import { sql } from "drizzle-orm";
import { Webhook } from "standardwebhooks";
import { afterAll, afterEach, beforeEach, describe, expect, test } from "vitest";
import { databaseNow, insertInto } from "@/db/bulk";
import { queryRows } from "@/db/database";
import { events } from "@/db/schema";
import { systemActor } from "@/lib/domain/shared/actors";
import { receiveAlertmanager } from "@/lib/services/alerts/alertmanager";
import { storeBacklog } from "@/lib/services/alerts/backlog";
import { deliverAlerts } from "@/lib/services/alerts/deliver";
import {
  addDestination,
  changeDestination,
  enableDestination,
  findDestination,
  listDestinations,
  removeDestination,
} from "@/lib/services/alerts/destinations";
import { disableDestination } from "@/lib/services/alerts/disable";
import { listAlerts, listDeliveries } from "@/lib/services/alerts/list";
import { raiseAlerts } from "@/lib/services/alerts/raise";
import { sendTestAlert } from "@/lib/services/alerts/send-test";
import { watchClock } from "@/lib/services/alerts/watch-clock";
import { eventWatcher } from "@/lib/services/alerts/watch-events";
import { placeHold } from "@/lib/services/engine/holds/place";
import { getHold } from "@/lib/services/engine/holds/read";
import { releaseHold } from "@/lib/services/engine/holds/release";
import { readMetrics } from "@/lib/services/upkeep/metrics";
import { startAlertReceiver } from "@/test/support/alert-receiver";
import { advanceClock } from "@/test/support/clock";
import { createDatabase, servicesOn } from "@/test/support/database";
import { waitFor } from "@/test/support/wait";

const db = await (await createDatabase()).open();
afterAll(() => db.close());
const caller = { ...servicesOn(db), log: { info() {}, warn() {}, error: console.error }, actor: systemActor };
const run = (text: string) => queryRows(db.orm, sql.raw(text));
await run("insert into agents (name, overrides, created_at) values ('refunds', '{}', now())");
const replicas = [eventWatcher(), eventWatcher(), eventWatcher()];
const onAll = (work) => Promise.all(replicas.map(work));

let receiver = await startAlertReceiver();
let destination = null;
beforeEach(async () => {
  receiver.close();
  receiver = await startAlertReceiver();
  destination = await addDestination(caller, { name: "Pager", kind: "webhook", url: `${receiver.url}?key=hush` });
});
afterEach(() => run("truncate alerts, later_alerts, alert_marks, alert_deliveries, alert_destinations, holds"));
afterAll(() => receiver.close());

async function record(type, data, { holdId = null, times = 1 } = {}) {
  const [{ now }] = await queryRows(db.orm, sql`select ${databaseNow} as now`);
  const rows = Array.from({ length: times }, () => ({ type, data, holdId, runId: randomUUID(), at: Number(now) }));
  await db.orm.execute(insertInto(events, rows));
}
const overdue = (options) => record("pause.overdue", { waitingOn: "effects" }, options);

/** Three replicas do each job at once, with the time for gathering skipped. */
async function work() {
  await waitFor("the log to be searched", async () => {
    await onAll((watch) => watch(caller));
    return (await run("select from events where id > coalesce((select event_id from alert_cursor), 0)")).length === 0;
  });
  await onAll(() => watchClock(caller));
  await storeBacklog(caller);
  for (const table of ["alerts", "later_alerts"])
    await run(`update ${table} set last_at = last_at - interval '1 minute'`);
  await onAll(() => raiseAlerts(caller));
  await onAll(() => deliverAlerts(caller));
}
const skipBackOff = () => run("update alert_deliveries set due_at = now() - interval '1 s' where due_at is not null");
const log = async () => (await listDeliveries(caller, {})).items;
const received = () => receiver.requests.map(({ body }) => body.data);

describe("alerts", () => {
  test("a fleet-wide event is one signed alert, and its stragglers send no other", async () => {
    const holdId = randomUUID();
    await overdue({ holdId, times: 2500 });
    await work();
    await overdue({ holdId });
    await work();
    expect(receiver.requests).toHaveLength(1);
    const [{ raw, headers }] = receiver.requests;
    const { type, data } = new Webhook(destination.secret).verify(raw, headers);
    expect(type).toBe("alert.pause_overdue");
    expect(data).toMatchObject({ title: "2,500 pauses are overdue", count: 2500, holdIds: [holdId] });
    expect(data.runIds).toHaveLength(10);
    expect((await listAlerts(caller, {})).items).toMatchObject([{ count: 2501 }]);
  });

  test("after three of a kind, the rest wait and come as one", async () => {
    for (let each = 0; each < 6; each++) {
      await overdue({ holdId: randomUUID() });
      await work();
    }
    expect(received()).toHaveLength(3);
    await advanceClock(db, "5 minutes");
    await work();
    expect(received().map(({ count }) => count)).toEqual([1, 1, 1, 3]);
  });

  test("each kind of trouble has its alert, also beyond a gap in the log, and harmless events have none", async () => {
    await record("resume.failed", { message: "No progress." });
    await record("run.blocked", { code: "resume_failed", message: "No progress." });
    await run("select nextval(pg_get_serial_sequence('events', 'id'))");
    await record("run.blocked", { code: "effect_unknown", message: "Nobody knows." });
    for (const leaked of [true, false]) await record("write.strayed", { leaked, description: "POST bank" });
    for (const status of ["failed", "missed", "passed", "inconclusive"]) {
      await record("drill.finished", { drillId: "d", agent: "refunds", status, summary: "" });
    }
    await work();
    const counts = Object.fromEntries(received().map(({ kind, count }) => [kind, count]));
    expect(counts).toEqual({ resume_failed: 1, run_blocked: 1, leak: 1, drill_failed: 2 });
  });

  test("a hold with no end is forgotten after an hour, and again each day", async () => {
    const { id } = await placeHold(caller, { scope: { agent: "refunds" }, reason: "Lunch" });
    await placeHold(caller, { scope: { all: true }, endsAt: "2999-01-01T00:00:00Z" });
    const sentAfter = async (interval) => {
      await advanceClock(db, interval);
      await work();
      return received().length;
    };
    expect([
      await sentAfter("50 min"),
      await sentAfter("20 min"),
      await sentAfter("23 h"),
      await sentAfter("1 h"),
    ]).toEqual([0, 1, 1, 2]);
    expect(received()[0]).toMatchObject({ kind: "hold_forgotten", holdIds: [id], agents: ["refunds"], count: 1 });
    expect((await readMetrics([caller])).find(({ name }) => name === "holds_forgotten").samples).toEqual([
      { value: 1 },
    ]);
  });

  test("a destination gets only the kinds that it asks for, and Slack gets its own form", async () => {
    await changeDestination(caller, { destinationId: destination.id, alertKinds: ["leak"] });
    await addDestination(caller, { name: "Chat", kind: "slack", url: receiver.url });
    await overdue();
    await work();
    expect(receiver.requests.map(({ body }) => body.text)).toEqual(["Pausepoint: A pause is overdue"]);
  });
});

describe("a kind that came after 0.1.0", () => {
  const misspell = () => placeHold(caller, { scope: { agent: "refnuds" } });

  test("goes to a destination that chose its nearest kind back then, until that chooses again", async () => {
    await run(`update alert_destinations set alert_kinds = '["pause_overdue"]', offered_kinds = null`);
    const { id } = await misspell();
    await work();
    expect(received()).toMatchObject([{ kind: "pause_failed", agents: ["refnuds"], holdIds: [id] }]);
    expect((await listDestinations(caller)).items[0].alertKinds).toContain("pause_failed");

    await changeDestination(caller, { destinationId: destination.id, alertKinds: ["pause_overdue"] });
    await misspell();
    await work();
    expect(received()).toHaveLength(1);
  });

  test("is listed with the others, and kept out of the table that 0.1.0 reads", async () => {
    await overdue();
    await work();
    await misspell();
    await work();
    const first = await listAlerts(caller, { limit: 1 });
    const second = await listAlerts(caller, { limit: 1, cursor: first.nextCursor });
    expect([...first.items, ...second.items].map(({ kind }) => kind)).toEqual(["pause_failed", "pause_overdue"]);
    expect(await run("select kind from alerts")).toEqual([{ kind: "pause_overdue" }]);
  });
});

describe("a delivery", () => {
  test("is retried under the same id, not before its time, and logs each attempt", async () => {
    receiver.answerWith({ status: 429, headers: { "retry-after": "600" } }, { status: 500 });
    await overdue();
    await work();
    await work();
    const [waiting] = await log();
    expect(Date.parse(waiting.nextAttemptAt) - Date.parse(waiting.createdAt)).toBeGreaterThanOrEqual(600_000);
    for (let each = 0; each < 3; each++) await skipBackOff().then(work);
    const [{ id, status, attempts }] = await log();
    expect([status, ...attempts.map(({ httpStatus }) => httpStatus)]).toEqual(["delivered", 429, 500, 204]);
    expect(receiver.requests.map(({ headers }) => headers["webhook-id"])).toEqual([id, id, id]);
  });

  test("fails after ten attempts", async () => {
    receiver.answerWith(...Array(12).fill({ status: 503 }));
    await overdue();
    await work();
    for (let each = 0; each < 11; each++) await skipBackOff().then(() => deliverAlerts(caller));
    expect(await log()).toMatchObject([{ status: "failed", attempts: { length: 10 }, nextAttemptAt: null }]);
  });

  test("follows no redirect", async () => {
    receiver.answerWith({ status: 307, headers: { location: `${receiver.url}/moved` } });
    await overdue();
    await work();
    expect(await log()).toMatchObject([{ status: "failed", attempts: [{ httpStatus: 307 }] }]);
    expect(receiver.requests).toHaveLength(1);
  });

  test("does not hold up a shutdown, and is not sent to a removed destination", async () => {
    receiver.answerWith({ status: 500 }, "never");
    await overdue();
    await work();
    await skipBackOff();
    const stopping = new AbortController();
    const pass = deliverAlerts(caller, stopping.signal);
    await waitFor("the second attempt", () => receiver.requests.length === 2);
    stopping.abort();
    await pass;
    await removeDestination(caller, { destinationId: destination.id });
    await work();
    const [{ status, attempts }] = await log();
    expect([status, attempts[1].error, attempts[2].error]).toEqual([
      "failed",
      "Pausepoint stopped before the answer came.",
      "The destination was removed.",
    ]);
  });

  test("of a test is tried once for each key, and no list or record has the URL or the secret", async () => {
    receiver.answerWith({ status: 404 });
    const test = () => sendTestAlert({ ...caller, idempotencyKey: "test" }, { destinationId: destination.id });
    expect(await test()).toMatchObject({ status: "failed", attempts: [{ error: "It answered 404." }] });
    await test();
    expect(received()).toMatchObject([{ kind: "test" }]);
    const records = await run("select record::text from audit_entries union all select result::text from commands");
    const shown = JSON.stringify([await log(), await listDestinations(caller), records]);
    expect(shown).toContain("addAlertDestination");
    expect(shown).not.toMatch(/hush|whsec_/);
  });
});

const failingDestinations = async () =>
  (await readMetrics([caller])).find(({ name }) => name === "alert_destinations_failing").samples[0].value;

describe("Slack's refusal", () => {
  beforeEach(async () => {
    await removeDestination(caller, { destinationId: destination.id });
    destination = await addDestination(caller, { name: "Chat", kind: "slack", url: receiver.url });
  });

  test("is final, gives its reason, and counts as failing until something gets through", async () => {
    receiver.answerWith({ status: 404, body: "no_service" });
    await overdue();
    await work();
    const error = expect.stringMatching(/^Slack answered 404 \(no_service\)\. The webhook has been removed/);
    expect(await log()).toMatchObject([{ status: "failed", attempts: [{ error }] }]);
    expect(await failingDestinations()).toBe(1);
    await sendTestAlert(caller, { destinationId: destination.id });
    expect(await failingDestinations()).toBe(0);
  });

  test.each([
    ["is long", { body: `no_${"x".repeat(100_000)}` }],
    ["is cut short", { body: "no_service", headers: { "content-length": "50" } }],
  ])("keeps its status if its body %s", async (_, answer) => {
    receiver.answerWith({ status: 403, ...answer });
    const { attempts } = await sendTestAlert(caller, { destinationId: destination.id });
    expect(attempts).toMatchObject([{ httpStatus: 403, error: "Slack answered 403." }]);
  });
});

describe("a 410", () => {
  const disabled = async () => (await listDestinations(caller)).items[0].disabled;
  const sendTest = () => sendTestAlert(caller, { destinationId: destination.id });

  test("disables the destination, ends its retries and tells the others, until it is enabled", async () => {
    receiver.answerWith({ status: 503, headers: { "retry-after": "600" } }, { status: 410 });
    await overdue();
    await work();
    await record("resume.failed", { message: "No progress." });
    await work();
    expect(await disabled()).toEqual({ at: expect.any(String), reason: "It answered 410." });

    await addDestination(caller, { name: "Spare", kind: "webhook", url: `${receiver.url}/spare` });
    await work();
    expect(receiver.requests.slice(2)).toMatchObject([
      {
        path: "/hook/spare",
        body: { data: { kind: "destination_disabled", message: expect.stringMatching(/^Pager/) } },
      },
    ]);
    expect((await log()).map(({ attempts }) => attempts.at(-1).error)).toEqual([
      null,
      "It answered 410.",
      "The destination was disabled.",
    ]);
    expect(await run("select from audit_entries where record::text like '%disableAlertDestination%'")).toHaveLength(1);
    expect([(await sendTest()).status, await failingDestinations()]).toEqual(["delivered", 1]);

    expect(await enableDestination(caller, { destinationId: destination.id })).toMatchObject({ disabled: null });
    await overdue();
    await work();
    expect(
      receiver.requests
        .slice(4)
        .map(({ path }) => path)
        .sort(),
    ).toEqual(["/hook/spare", "/hook?key=hush"]);
  });

  test("is about one URL, so a new URL enables the destination and a late answer leaves it enabled", async () => {
    receiver.answerWith({ status: 410 });
    await sendTest();
    await changeDestination(caller, { destinationId: destination.id, name: "Night pager" });
    expect(await disabled()).not.toBeNull();
    const old = await findDestination(db.orm, destination.id);
    await changeDestination(caller, { destinationId: destination.id, url: `${receiver.url}/new` });
    await disableDestination(caller, old, "It answered 410.");
    expect(await disabled()).toBeNull();
  });
});

describe("Alertmanager", () => {
  const firing = (labels, more = {}) => ({
    status: "firing",
    labels: { alertname: "RefundSpike", ...labels },
    annotations: { summary: "Too many refunds" },
    startsAt: "2026-01-01T10:00:00.123456789Z",
    ...more,
  });
  const send = (...alerts) => receiveAlertmanager(caller, { version: "4", receiver: "pausepoint", alerts });
  const standing = () => run("select scope from holds where released_at is null");
  const spike = firing({ pausepoint_agent: "refunds" });

  test("places one hold however often it repeats, and no other after a release until it fires anew", async () => {
    const answers = await Promise.all(Array.from({ length: 8 }, () => send(spike)));
    const [holdId] = answers[0].holdIds;
    await send(spike, firing({ pausepoint_agent: "refunds", instance: "b" }));
    await send({ ...spike, status: "resolved" });
    expect(await standing()).toEqual([{ scope: { agent: "refunds" } }]);
    expect(await getHold(caller, { holdId })).toMatchObject({
      source: "alert",
      reason: "RefundSpike: Too many refunds",
    });

    await releaseHold(caller, { holdId });
    await send(spike);
    expect(await standing()).toEqual([]);
    await send({ ...spike, startsAt: "2026-01-02T10:00:00Z" });
    expect(await standing()).toHaveLength(1);
  });

  test("never guesses a scope, and one bad alert does not stop the others", async () => {
    await expect(send(firing({}))).rejects.toThrow(/^alerts.0.labels: must have pausepoint_agent/);
    const { ignored } = await send(firing({ pausepoint_all: "false" }), firing({ pausepoint_label_team: "billing" }));
    expect(ignored).toHaveLength(1);
    expect(await standing()).toEqual([{ scope: { labels: { team: "billing" } } }]);
  });
});
