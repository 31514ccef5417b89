import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { describe } from "vitest";
import { begin, pausepoint } from "@/test/support/operator-cli";
import { sceneTest, shortTimeout } from "@/test/support/scene";
import { waitFor } from "@/test/support/wait";
import { startCollector } from "./collector";

const test = sceneTest(shortTimeout).extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
  collector: async ({}, use) => {
    const collector = await startCollector();
    await use(collector);
    collector.close();
  },
  launch: ({ scene, collector }, use) =>
    use((env = {}) =>
      scene.worker(
        { COLLECTOR_URL: collector.url, EXPORT_EVERY_MS: "10", ...env },
        join(import.meta.dirname, "main.ts"),
      ),
    ),
});

const ERROR = 2;
const CALLERS_SPAN = "00f067aa0ba902b7";
const newTraceId = () => randomBytes(16).toString("hex");
const named = (spans, start) => spans.filter(({ name }) => name.startsWith(start));

describe.concurrent("tracing", () => {
  test("a request is one trace, over a pause, another worker and a child run", async ({
    scene,
    collector,
    launch,
    expect,
  }) => {
    const answer = scene.outside.stall("check");
    const [first] = await Promise.all([launch(), launch({ ROLE: "caller" })]);
    await scene.outside.reached("check");
    const [{ id, traceId }] = (await scene.client.list({ agent: scene.agent("parent") })).items;
    const resume = await scene.paused(id);
    expect(await first.stop()).toBe(0);
    answer();
    // This worker's exporter never fires by itself, so its spans arrive only if the stop sends them.
    const second = await launch({ EXPORT_EVERY_MS: "3600000" });
    await resume();
    await scene.result(id);
    expect(await second.stop()).toBe(0);
    await waitFor("the request's span", () => named(collector.spans, "request").length);

    const run = "request > invoke_agent parent";
    expect(collector.pathsIn(traceId)).toEqual([
      "request",
      run,
      run,
      `${run} > chat small-1`,
      `${run} > chat small-1 > GET`,
      `${run} > delegate`,
      `${run} > delegate > invoke_agent child`,
      `${run} > delegate > invoke_agent child > execute_tool mail`,
      `${run} > execute_tool pay`,
      `${run} > execute_tool pay > POST`,
      `${run} > review`,
      `${run} > review`,
      `${run} > review > execute_tool check`,
      `${run} > review > execute_tool check`,
      `${run} > review > execute_tool check > GET`,
      `${run} > review > execute_tool check > GET`,
    ]);
    // The SDK's own requests are in neither this trace nor that of the span in which a worker was started.
    expect(collector.spans.filter((span) => span.traceId !== traceId).map(({ name }) => name)).toEqual([
      "boot",
      "boot",
    ]);

    const [paused, resumed] = named(collector.spans, `invoke_agent ${scene.agent("parent")}`);
    expect(paused.events).toEqual(["gen_ai.agent.checkpointed", "gen_ai.agent.paused"]);
    expect(resumed.events).toEqual(["gen_ai.agent.resumed"]);
    const ofRun = {
      "pausepoint.run.id": id,
      "gen_ai.agent.name": scene.agent("parent"),
      "gen_ai.conversation.id": "c-1",
    };
    expect(paused.attributes).toMatchObject({ ...ofRun, "gen_ai.operation.name": "invoke_agent" });
    expect(named(collector.spans, "chat")[0].attributes).toMatchObject({
      ...ofRun,
      "gen_ai.operation.name": "chat",
      "gen_ai.request.model": "small-1",
      "gen_ai.usage.input_tokens": 7,
      "gen_ai.usage.output_tokens": 3,
    });
    const [aborted] = named(collector.spans, "execute_tool check");
    expect(aborted.attributes).toMatchObject({ ...ofRun, "gen_ai.tool.name": "check", "pausepoint.aborted": true });
    const failed = collector.spans.filter(({ status, name }) => status.code === ERROR && name !== "GET");
    expect(failed).toEqual([]);

    const [child] = (await scene.client.list({ agent: scene.agent("child") })).items;
    expect(child.traceId).toBe(traceId);
    expect(named(collector.spans, "execute_tool mail")[0].attributes["pausepoint.run.id"]).toBe(child.id);
    expect(JSON.stringify(collector.spans)).not.toContain("hunter2");
    expect(await scene.server.database.sql(`select id from runs where trace::text like '%hunter2%'`)).toEqual([]);
  });

  test("runs that share a worker keep to their own traces, and to their callers' sampling", async ({
    scene,
    collector,
    launch,
    expect,
  }) => {
    const start = async (name, headers, input) =>
      (await scene.api.send("POST", "/runs", { agent: scene.agent(name), input }, headers)).body;
    const [sampled, unsampled, fromShell] = [newTraceId(), newTraceId(), newTraceId()];
    const answer = scene.outside.stall("answer");
    const headers = { traceparent: `00-${sampled}-${CALLERS_SPAN}-01`, tracestate: "vendor=a,other=b" };
    const adapted = await start("adapted", { ...headers, "idempotency-key": sampled }, "Refund it");
    const repeated = await start(
      "adapted",
      { traceparent: `00-${newTraceId()}-${CALLERS_SPAN}-01`, "idempotency-key": sampled },
      "Refund it",
    );
    expect(repeated).toMatchObject({ id: adapted.id, traceId: sampled });
    const quiet = await start("parent", { traceparent: `00-${unsampled}-${CALLERS_SPAN}-00` });
    const garbled = await start("child", { traceparent: "00-nonsense" });
    expect(garbled).toEqual(expect.objectContaining({ status: "queued" }));
    expect(garbled.traceId).toBeUndefined();
    const env = { TRACEPARENT: `00-${fromShell}-${CALLERS_SPAN}-01` };
    const [worker, cli] = await Promise.all([launch(), begin(scene.server, ["start", scene.agent("child")], env)]);
    const shellsId = (await cli.ended).stdout.trim();

    await scene.outside.reached("answer");
    const resume = await scene.paused(adapted.id);
    answer();
    await resume();
    await Promise.all([adapted.id, quiet.id, garbled.id, shellsId].map(scene.result));
    expect(await worker.stop()).toBe(0);

    const turn = "? > invoke_agent adapted > ai.generateText";
    // The pause left the AI SDK's spans open. Had they not been ended, one request would hang from a missing parent.
    expect(collector.pathsIn(sampled).filter((path) => /GET|POST/.test(path))).toEqual([
      ...Array(3).fill(`${turn} > ai.generateText.doGenerate > chat mock-1 > GET`),
      `${turn} > ai.toolCall > execute_tool refund > POST`,
    ]);
    // The AI SDK ends its spans in a step's code, and so starts exports from there.
    expect(await scene.server.database.sql("select description from stray_writes")).toEqual([]);
    expect(new Set(collector.inTrace(sampled).map(({ traceState }) => traceState))).toEqual(
      new Set([headers.tracestate]),
    );
    expect(named(collector.inTrace(sampled), "invoke_agent").map((span) => span.parentSpanId)).toEqual([
      CALLERS_SPAN,
      CALLERS_SPAN,
    ]);
    expect(collector.pathsIn(fromShell)).toEqual([
      "? > invoke_agent child",
      "? > invoke_agent child > execute_tool mail",
    ]);
    expect((await pausepoint(scene.server, "runs", shellsId)).stdout).toMatch(new RegExp(`Trace +${fromShell}`));
    const { traceId: own } = await scene.run(garbled.id);
    expect(collector.pathsIn(own)).toEqual(["invoke_agent child", "invoke_agent child > execute_tool mail"]);
    const others = collector.spans.filter(({ traceId }) => ![sampled, fromShell, own].includes(traceId));
    expect(others.map(({ name }) => name)).toEqual(["boot"]);
  });

  test("a run that was started in no trace is one trace, over a retry and a killed worker", async ({
    scene,
    collector,
    launch,
    expect,
  }) => {
    const mend = scene.outside.fail("second");
    const answerFirst = scene.outside.stall("second");
    const worker = await launch();
    const id = await scene.start("flaky");
    await scene.outside.reached("second");
    const answerSecond = scene.outside.stall("second");
    answerFirst();
    await scene.outside.reached("second", 2);
    await waitFor("the first attempt's span", () => named(collector.spans, "invoke_agent").length);
    await worker.kill();
    mend();
    answerSecond();
    const next = await launch();
    await scene.result(id);
    await next.stop();

    const { traceId } = await scene.run(id);
    const run = "invoke_agent flaky";
    expect(collector.pathsIn(traceId).filter((path) => path.endsWith("GET"))).toEqual([
      `${run} > execute_tool first > GET`,
      `${run} > execute_tool second > GET`,
      `${run} > ${run} > execute_tool second > GET`,
    ]);
    expect(collector.spans.filter((span) => span.traceId !== traceId).map(({ name }) => name)).toEqual([
      "boot",
      "boot",
    ]);
    const [failed] = named(collector.spans, "invoke_agent");
    expect(failed).toMatchObject({ status: { code: ERROR }, attributes: { "error.type": "Error" } });
    expect(JSON.stringify(collector.spans)).not.toContain("answered 500");
  });
});
