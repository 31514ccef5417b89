import { describe } from "vitest";
import { startAlertReceiver } from "@/test/support/alert-receiver";
import { asJson, pausepoint } from "@/test/support/operator-cli";
import { sceneTest, shortTimeout } from "@/test/support/scene";
import { waitFor } from "@/test/support/wait";

const test = sceneTest(shortTimeout);

const fetchText = async ({ url, token }, path: string) =>
  (await fetch(`${url}${path}`, { headers: { authorization: `Bearer ${token}` } })).text();

/** A grandparent, a parent and a payer, once the payer has got as far as `stalled`. */
async function startFamily(scene, stalled: string) {
  scene.outside.stall(stalled);
  const worker = await scene.worker();
  const grandparent = await scene.start("parent", { depth: 2 });
  await scene.outside.reached(stalled);
  const childOf = async (id: string) => (await scene.api.get(`/runs?parentId=${id}`)).items[0].id;
  const parent = await childOf(grandparent);
  return { worker, grandparent, parent, child: await childOf(parent) };
}

describe.concurrent("when a descendant's worker is lost under a hold", () => {
  test("in mid-effect, every account of every ancestor is in doubt", async ({ scene, expect }) => {
    const { api, server } = scene;
    const { worker, grandparent, parent, child } = await startFamily(scene, "pay");
    const hold = await scene.pause(grandparent);
    for (const id of [grandparent, parent]) await scene.until(id, ({ workerId }) => workerId === null);
    await worker.kill();

    for (const id of [parent, grandparent]) {
      const run = await scene.until(id, "paused");
      expect(run.doubts[0]).toMatchObject({ kind: "unknown_effect", runId: child });
      expect(run.doubts[0].message).toContain("Pay the invoice");
      expect(run.pause).toMatchObject({ outcome: "clean", clean: false });
      expect((await api.get(`/runs/${id}/pauses`)).items).toMatchObject([{ clean: false }]);
    }
    const agent = scene.agent("parent");
    expect(await api.get(`/holds/${hold.id}`)).toMatchObject({ inDoubt: 3, unconfirmed: 1, leaking: 0 });
    expect(await api.get(`/agents/${agent}`)).toMatchObject({ runs: { paused: 2 }, pausedInDoubt: 2 });
    expect(await api.get(`/dashboard/fleet?agent=${agent}`)).toMatchObject({ pausedInDoubt: 2 });
    expect((await api.get(`/dashboard/resume-preview?holdIds=${hold.id}`)).doubts.first[0].runId).toBe(child);
    const { attention } = await api.get("/dashboard/overview");
    expect(attention.runs.map(({ id }) => id)).toEqual(expect.arrayContaining([grandparent, parent, child]));
    expect(await fetchText(server, "/metrics")).toContain(`pausepoint_runs_in_doubt{agent="${agent}"} 2`);
    expect((await pausepoint(server, "runs", grandparent)).stdout).toMatch(/paused, in doubt.*Nobody knows whether/s);
    expect((await asJson(server, "runs", "--in-doubt", "--agent", agent)).json.items).toHaveLength(2);
    expect((await pausepoint(server, "status")).stdout).toMatch(new RegExp(`${agent} .* 2 \\(2 in doubt\\)`));
    const review = await api.get(`/holds/${hold.id}/review`);
    expect(review).toMatchObject({ outcome: "failed", figures: { runs: { inDoubt: 3 }, effects: { unknown: 1 } } });
    expect(review.lanes.map(({ pause }) => pause.clean)).toEqual([false, false, false]);
    expect(await fetchText(server, `/api/v1/holds/${hold.id}/review.md`)).toContain("3 in doubt");

    const effect = (await scene.effects(child))[0];
    await api.post(`/runs/${child}/effects/${effect.id}/resolve`, { happened: true, result: "paid" });
    expect((await scene.run(grandparent)).doubts).toMatchObject([{ kind: "unconfirmed_stop", runId: child }]);
    await scene.worker();
    await scene.client.resume(hold.id);
    expect((await scene.result(grandparent)).paid).toBe("paid");
    expect((await scene.run(grandparent)).doubts).toEqual([]);
    expect(scene.outside.count("pay")).toBe(1);
    expect((await api.get(`/holds/${hold.id}/review`)).figures.runs.inDoubt).toBe(3);
  });

  test("between effects, the CLI and an alert say that the stop is in doubt", async ({
    scene,
    expect,
    onTestFinished,
  }) => {
    const receiver = await startAlertReceiver();
    onTestFinished(receiver.close);
    await scene.api.post("/alert-destinations", { name: "Pager", kind: "webhook", url: receiver.url });
    const { worker, grandparent, child } = await startFamily(scene, "think");
    worker.freeze();
    const hold = await scene.pause(grandparent);
    const { code, stdout } = await pausepoint(scene.server, "pause", grandparent);
    expect(code).toBe(1);
    expect(stdout).toMatch(/3 of 3 paused, 3 in doubt.*worker was lost before it confirmed the stop/s);
    const { data } = await receiver.received(
      ({ type, data }) => type === "alert.stop_in_doubt" && data.holdIds.includes(hold.id),
    );
    expect(data.runIds).toContain(child);
    await waitFor("the history to say so", async () => {
      const [entry] = (await scene.api.get(`/history?q=${hold.id}`)).items;
      return entry.findings.includes("worker_lost");
    });
  });
});
