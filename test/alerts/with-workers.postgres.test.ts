import { readFileSync } from "node:fs";
import { describe } from "vitest";
import { startAlertReceiver } from "@/test/support/alert-receiver";
import { sceneTest } from "@/test/support/scene";

const test = sceneTest();

async function listen({ api }, onTestFinished) {
  const receiver = await startAlertReceiver();
  const { id } = await api.post("/alert-destinations", { name: "Pager", kind: "webhook", url: receiver.url });
  onTestFinished(() => api.send("DELETE", `/alert-destinations/${id}`).then(receiver.close));
  return receiver;
}

describe("with real workers", () => {
  test("overdue pauses reach a destination and the metrics", async ({ scene, expect, onTestFinished }) => {
    const receiver = await listen(scene, onTestFinished);
    const agent = scene.agent("payer");
    scene.outside.stall("pay");
    await scene.worker();
    await scene.api.patch(`/agents/${agent}`, { budget: { signalMs: 10, drainMs: 50, checkpointMs: 10 } });
    const ids = await Promise.all([1, 2, 3].map(() => scene.start("payer")));
    await scene.outside.reached("pay", 3);
    const hold = await scene.client.pause({ agent }, { reason: "Paying twice" });
    const { data } = await receiver.received(({ type }) => type === "alert.pause_overdue");
    expect(data).toMatchObject({ holdIds: [hold.id], agents: [agent], url: `${scene.server.url}/holds/${hold.id}` });
    expect(data.message).toMatch(
      new RegExp(
        `^Run ${data.runIds[0].slice(0, 8)} of ${agent} .* the effect "Pay the invoice"\\.\\n.* paused the agent .* UTC, .*“Paying twice”`,
      ),
    );

    for (const id of ids) await scene.until(id, ({ overdue }) => overdue);
    const headers = { authorization: `Bearer ${scene.server.token}` };
    const metrics = await (await fetch(`${scene.server.url}/metrics`, { headers })).text();
    expect(metrics).toContain(`pausepoint_pauses_overdue{agent="${agent}"} 3\n`);
    expect(metrics).toContain(`pausepoint_runs{agent="${agent}",status="pausing"} 3\n`);
    expect(metrics).toContain(`pausepoint_trust{agent="${agent}",verdict="unproven"} 1\n`);
    expect(metrics).not.toMatch(/^pausepoint_disk_free_bytes/m);
    const named = (file) => new Set(readFileSync(file, "utf8").match(/pausepoint_(?!agent|label_|all)\w+/g));
    const served = new Set(metrics.match(/(?<=# TYPE )pausepoint_\w+/g));
    expect(named("docs/metrics.md")).toEqual(served);
    expect([...served]).toEqual(expect.arrayContaining([...named("deploy/prometheus-rules.yml")]));
  });

  test("a paused run's lease that nobody renews raises an alert", async ({ scene, expect, onTestFinished }) => {
    const receiver = await listen(scene, onTestFinished);
    scene.outside.stall("think");
    const worker = await scene.worker();
    const id = await scene.start("locker", { policy: "renew" });
    await scene.outside.reached("think");
    await scene.paused(id);
    await worker.stop();
    // The alert is due once less than a quarter of the lease's ten minutes is left.
    await scene.advanceClock(460_000);
    const { data } = await receiver.received(({ type }) => type === "alert.lease_lapsing");
    expect(data).toMatchObject({ runIds: [id], message: expect.stringContaining('"renew"') });
  });
});
