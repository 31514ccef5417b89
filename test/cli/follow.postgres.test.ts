import { createWorker, defineAgent } from "pausepoint/sdk";
import { apiOf } from "@/test/support/api";
import { asJson, begin, pausepoint } from "@/test/support/operator-cli";
import { sceneTest } from "@/test/support/scene";

const test = sceneTest();

test("follow prints a stream as harmless text, and what is taken back stays out of a pipe", async ({
  scene,
  expect,
  onTestFinished,
}) => {
  let attempts = 0;
  const agent = defineAgent({
    name: scene.agent("talker"),
    init: () => ({}),
    async step(_, ctx) {
      ctx.emit({ count: 1n, note: "\u009b2J" });
      await ctx.call("say", async () => {
        if (attempts++ === 0) return new Promise(() => ctx.emit("Half an answer"));
        for (const chunk of ["Two\r\n", "lines\u001b]52;c;x\u0007", { type: "text-delta", id: "t", delta: " end." }])
          ctx.emit(chunk);
      });
      return ctx.done("said");
    },
  });
  const worker = createWorker({ agents: [agent], url: scene.server.url, token: scene.server.token });
  await worker.start();
  onTestFinished(() => worker.stop({ timeoutMs: 0 }));
  const id = await scene.start("talker");
  const [live, piped] = await Promise.all(
    [["--live"], []].map((more) => begin(scene.server, ["follow", id.slice(0, 8), ...more])),
  );
  await live.waitForOutput(/Half an answer/);
  const hold = await scene.client.pause({ agent: agent.name });
  await Promise.all([live, piped].map((cli) => cli.waitForOutput(/The run is paused/)));
  const refused = await asJson(scene.server, "start", agent.name, "--if-held", "refuse");
  expect(refused).toMatchObject({ code: 2, json: { error: { code: "held" } } });
  await scene.client.resume(hold.id);

  const [first, ...rest] = (await piped.ended).stdout.split("\n");
  expect(first).toContain('note: "\\u009b2J"');
  expect(rest).toEqual(["Two", "lines\\u001b]52;c;x\\u0007 end.", ""]);
  expect(await live.ended).toMatchObject({
    code: 0,
    stdout: [first, "Half an answer", ...rest].join("\n"),
    stderr: expect.stringContaining('Taken back: the text above from "Half an answer" onwards.'),
  });

  const { token } = await scene.api.post("/tokens", { name: "looker", role: "viewer" });
  const hidden = await pausepoint({ url: scene.server.url, token }, "follow", id);
  expect(hidden).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("may not open payloads") });
  const page = await apiOf({ url: scene.server.url, token }).get(`/dashboard/runs/${id}/stream`);
  expect(page.items[0].value).toEqual({ $pausepoint: "secret" });
});
