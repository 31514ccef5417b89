import { asJson, pausepoint } from "@/test/support/operator-cli";
import { sceneTest } from "@/test/support/scene";
import { waitFor } from "@/test/support/wait";

const test = sceneTest();

test("a price is set, and what it costs shows in the commands and the metrics", async ({ scene, expect }) => {
  const { server, api, client } = scene;
  expect((await pausepoint(server, "prices", "set", "large", "--input", "2", "--output", "10")).code).toBe(0);
  const { id } = await api.post("/sessions", { agent: "mailer", key: "one" });
  for (const [key, model] of ["large", "large", "large", "large", "unlisted"].entries()) {
    const effect = { key: `${key}`, name: 'mail "all"\n', details: {} };
    const { effectId } = await api.post(`/sessions/${id}/effects`, effect);
    const report = { outcome: "succeeded", model, usage: { inputTokens: 1_000_000 } };
    await api.post(`/sessions/${id}/effects/${effectId}/end`, report);
  }
  await waitFor("the sums", async () => (await client.usage()).total.unpriced === 1);

  const [usage, runs, prices] = await Promise.all([
    pausepoint(server, "usage", "--by", "tool"),
    pausepoint(server, "runs", "--sort", "rate", "--repeating"),
    asJson(server, "prices"),
  ]);
  expect(usage.stdout).toMatch(/No price is set for unlisted.*mail "all".* effect +5M +\$8\.00\+ +0 +5 +0/s);
  expect(runs.stdout).toMatch(/LAST 5 MIN.*running, repeating.*\$8\.00\+ +5 × mail/s);
  expect(prices.json).toMatchObject({ items: [{ model: "large" }], unpricedModels: ["unlisted"] });

  const headers = { authorization: `Bearer ${server.token}` };
  const metrics = await (await fetch(`${server.url}/metrics`, { headers })).text();
  expect(metrics).toContain('counter\npausepoint_cost_usd_total{agent="mailer"} 8\n');
  expect(metrics).toContain('pausepoint_tool_effects_total{agent="mailer",kind="effect",tool="mail \\"all\\"\\n"} 5\n');
});
