import { setTimeout } from "node:timers/promises";
import { expect } from "vitest";
import { totalOf } from "@/lib/domain/engine/model/budget";
import { transact } from "@/lib/services/engine/transaction/transact";
import { servicesOn } from "@/test/support/database";
import { begin, pausepoint } from "@/test/support/operator-cli";
import { sceneTest } from "@/test/support/scene";
import { waitFor } from "@/test/support/wait";

const test = sceneTest();

const small = { signalMs: 100, drainMs: 800, checkpointMs: 100 };
const ample = { signalMs: 600_000, drainMs: 600_000, checkpointMs: 600_000 };
const between = (from: string, to: string) => Date.parse(to) - Date.parse(from);

/** Makes `press` wait for the hold lock, as it does behind a transaction that admits an effect. */
async function pressBehindGate({ database }, press: () => Promise<unknown>) {
  const db = await database.open();
  const waiters = `select from pg_locks where locktype = 'advisory' and mode = 'ExclusiveLock' and not granted
    and database = (select oid from pg_database where datname = current_database())`;
  let answer = null;
  const pressedAt = performance.now();
  const keptMs = await transact(servicesOn(db), "shared", async () => {
    answer = press();
    await waitFor("the press to wait for the hold lock", async () => (await database.sql(waiters)).length > 0);
    const since = performance.now();
    await setTimeout(1500);
    return performance.now() - since;
  }).finally(() => db.close());
  // Each stored time is rounded to a millisecond.
  return { answer: await answer, leastMs: keptMs - 2, sawMs: () => performance.now() - pressedAt + 2 };
}

test("the wait for the hold lock counts against the budget, and is not blamed on the worker", async ({ scene }) => {
  const { api, outside } = scene;
  outside.stall("think");
  await scene.worker();
  await api.patch(`/agents/${scene.agent("payer")}`, { budget: { signalMs: 1200, drainMs: 100, checkpointMs: 100 } });
  const id = await scene.start("payer");
  await outside.reached("think");

  const { answer, leastMs, sawMs } = await pressBehindGate(scene.server, () =>
    scene.client.pause({ agent: scene.agent("payer") }),
  );
  const { pause } = await scene.until(id, "paused");
  const mostMs = sawMs();
  const hold = await api.get(`/holds/${answer.id}`);
  const review = await api.get(`/holds/${hold.id}/review`);
  for (const reportedMs of [between(hold.requestedAt, hold.stoppedAt), pause.totalMs, review.figures.totalMs]) {
    expect(reportedMs).toBeGreaterThanOrEqual(leastMs);
    expect(reportedMs).toBeLessThanOrEqual(mostMs);
  }
  expect([pause.overdue, hold.overBudget, review.outcome]).toEqual([true, 1, "overdue"]);
  expect(await scene.events(id, "pause.overdue")).toHaveLength(1);
  const isServersFault = between(hold.createdAt, pause.signalledAt) <= 1200;
  const { message } = review.findings.find(({ code }) => code === "slow_signal");
  expect(message.includes("the server was slow to place the hold")).toBe(isServersFault);
});

test("the wait counts for a hold from Alertmanager too", async ({ scene }) => {
  await scene.worker();
  const alerts = [
    {
      status: "firing",
      labels: { alertname: "Spend", pausepoint_agent: scene.agent("payer") },
      fingerprint: "f",
      startsAt: new Date().toISOString(),
    },
  ];
  const press = () => scene.api.post("/alertmanager", { alerts });
  const { answer, leastMs, sawMs } = await pressBehindGate(scene.server, press);
  const hold = await scene.api.get(`/holds/${answer.holdIds[0]}`);
  expect(between(hold.requestedAt, hold.createdAt)).toBeGreaterThanOrEqual(leastMs);
  expect(between(hold.requestedAt, hold.createdAt)).toBeLessThanOrEqual(sawMs());
});

test("every account leads with the run that is over its own budget, also once it has stopped", async ({ scene }) => {
  const { api, outside, server } = scene;
  const [pay, write] = [outside.stall("pay"), outside.stall("write 0")];
  await scene.worker();
  await api.patch(`/agents/${scene.agent("payer")}`, { budget: small });
  await api.patch(`/agents/${scene.agent("counter")}`, { budget: ample });
  const [late, roomy] = [await scene.start("payer"), await scene.start("counter", { to: 9 })];
  await Promise.all([outside.reached("pay"), outside.reached("write 0")]);
  const named = `Run ${late.slice(0, 8)} of ${scene.agent("payer")}`;

  const { code, stdout } = await (await begin(server, ["pause", roomy, late])).ended;
  expect([code, stdout.split("\n")[0]]).toEqual([1, `${named} has not stopped within its budget of 1 s.`]);
  pay();
  const [holdId] = (await scene.until(late, "paused")).holdIds;
  const judged = { overdue: false, overBudget: 1, criticalRun: { runId: late, overdue: true, budget: small } };
  expect(await api.get(`/holds/${holdId}`)).toMatchObject({ ...judged, stoppedAt: null });
  write();
  await scene.until(roomy, "paused");
  expect(await api.get(`/holds/${holdId}`)).toMatchObject({ ...judged, budget: ample });

  const leads = new RegExp(`${named} took [\\d.]+ s to stop, over its budget of 1 s`);
  const headers = { authorization: `Bearer ${server.token}` };
  const markdown = await (await fetch(`${server.url}/api/v1/holds/${holdId}/review.md`, { headers })).text();
  for (const account of [markdown, (await pausepoint(server, "review", holdId)).stdout]) {
    expect(account.split("\n").slice(0, 4).join("\n")).toMatch(leads);
    expect(account).not.toContain("30 min");
  }
  expect((await pausepoint(server, "status")).stdout).toContain("2 of 2 paused, 1 over budget");
  const entry = await waitFor("the stored report", async () =>
    (await api.get(`/history?q=${holdId}`)).items.find(({ totalMs }) => totalMs !== null),
  );
  expect(entry).toMatchObject({ overBudget: true, budgetMs: totalOf(small) });
  const alert = await waitFor("the alert", async () =>
    (await api.get("/alerts")).items.find(({ holdIds }) => holdIds.includes(holdId)),
  );
  expect(alert.runIds).toContain(late);
  expect(alert.runIds).not.toContain(roomy);
});
