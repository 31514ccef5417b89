import { randomUUID } from "node:crypto";
import { apiOf } from "@/test/support/api";
import { sceneTest } from "@/test/support/scene";

const test = sceneTest();

async function everyPage(api, path) {
  const items = [];
  for (let cursor = ""; cursor !== null; ) {
    const page = await api.get(`${path}?limit=1&cursor=${cursor}`);
    items.push(...page.items);
    cursor = page.nextCursor;
  }
  return items;
}

test("a run's checkpoints and pauses page, and a difference follows a rewind", async ({ scene, expect }) => {
  const { api, outside } = scene;
  const answer = outside.stall("think 2");
  await scene.worker({ BUILD: "b1" });
  const id = await scene.start("counter", { to: 3 });
  await outside.reached("think 2");
  await (await scene.paused(id))();
  await outside.reached("think 2", 2);
  const resume = await scene.paused(id);
  expect(await api.get(`/runs/${id}/recovery`)).toMatchObject({ checkpoint: 3, unloadable: null });
  expect((await api.get(`/agents/${scene.agent("counter")}`)).runs).toEqual({ paused: 1 });
  await api.post(`/runs/${id}/rewind`, { checkpoint: 2, acceptRepeats: true });
  answer();
  await resume();
  await scene.result(id);

  expect((await everyPage(api, `/runs/${id}/checkpoints`)).map(({ number }) => number)).toEqual([5, 4, 3, 2, 1]);
  expect(await everyPage(api, `/runs/${id}/pauses`)).toMatchObject([{ abortedCalls: 1 }, { abortedCalls: 1 }]);
  const checkpoints = await Promise.all([1, 3, 4, 5].map((number) => api.get(`/runs/${id}/checkpoints/${number}`)));
  expect(checkpoints.map(({ previous }) => previous)).toEqual([null, 2, 2, 4]);
  expect(checkpoints[2].difference.changes).toEqual([{ type: "changed", path: ["at"], before: 1, after: 2 }]);

  expect(await api.get(`/agents/${scene.agent("counter")}`)).toMatchObject({
    runs: {},
    finishedRuns: { completed: 1 },
    connected: [{ version: 1, build: "b1", workers: 1 }],
    gaps: { count: 4 },
    effects: [{ key: "write", count: 4 }],
  });
  expect((await api.get(`/workers?agent=${scene.agent("counter")}`)).items).toMatchObject([{ build: "b1", runs: 0 }]);
  expect((await api.get("/workers?agent=nobody")).items).toEqual([]);
});

test("a large state is cut on request, and a viewer sees nothing of it", async ({ scene, expect }) => {
  await scene.worker();
  const id = await scene.start("keeper", { value: "private", padding: 1_000_000 });
  await scene.result(id);
  const path = `/runs/${id}/checkpoints/2`;
  expect((await scene.api.get(path)).state.padding).toHaveLength(1_000_000);
  const abridged = await scene.api.get(`${path}?abridged=true`);
  expect(abridged.state.kept).toBe("private");
  expect(JSON.stringify(abridged).length).toBeLessThan(10_000);

  const { token } = await scene.api.post("/tokens", { name: "Wall display", role: "viewer" });
  const seen = await apiOf({ url: scene.server.url, token }).send("GET", path);
  expect(seen.status).toBeLessThan(500);
  expect(JSON.stringify(seen.body)).not.toContain("private");
});

test("an agent that no worker has declared is listed, with no figures", async ({ scene, expect }) => {
  const id = await scene.start("unheard-of");
  const name = scene.agent("unheard-of");
  expect((await scene.api.get("/agents")).items).toContainEqual(expect.objectContaining({ name, runs: { queued: 1 } }));
  expect(await scene.api.get(`/agents/${name}`)).toMatchObject({
    version: null,
    lastSeenAt: null,
    gaps: null,
    effects: [],
  });
  expect((await scene.api.get(`/runs/${id}/recovery`)).unloadable).toContain("No worker");

  for (const [path, status] of [
    [`/runs/${id}/checkpoints/1`, 404],
    [`/runs/${id}/checkpoints/99999999999`, 400],
    [`/runs/${id}/checkpoints/1?abridged=perhaps`, 400],
    [`/runs/${id}/pauses?cursor=x`, 400],
    [`/runs/${id}/pauses/${randomUUID()}`, 404],
    [`/runs/${id}/operations/${randomUUID()}`, 404],
    [`/runs/${id}/stray-writes`, 200],
    [`/runs/${id}/leases`, 200],
    [`/runs/${randomUUID()}/leases`, 404],
    ["/agents/nobody", 404],
  ]) {
    expect((await scene.api.send("GET", path)).status, path).toBe(status);
  }
});

test("a search finds a run by its id or a label, and never by the JSON around labels", async ({ scene, expect }) => {
  const id = await scene.start("counter", { to: 0 }, { Team: 'Say "hi" \\ there', zone: "a=b" });
  const finds = async (words) =>
    (await scene.api.get(`/runs?agent=${scene.agent("counter")}&q=${encodeURIComponent(words)}`)).items.length === 1;
  for (const words of [id.slice(0, 13).toUpperCase(), "team=say", '"HI" \\ t', "zone=a=b", "="]) {
    expect(await finds(words), words).toBe(true);
  }
  for (const words of ['": "', "{", "team=a"]) expect(await finds(words), words).toBe(false);
});
