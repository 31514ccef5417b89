import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, vi } from "vitest";
import { gatewayOptions, listenOptions } from "@/attach/mcp/settings";
import { gatewayLimits } from "@/attach/mcp/shared/limits";
import { startCompany } from "@/test/support/company";
import { gatewayTest, initialize, MODERN, textOf, toolCall } from "@/test/support/mcp/gateway";
import { scratchFolder } from "@/test/support/scratch";
import { waitFor } from "@/test/support/wait";

const test = gatewayTest(await startCompany());

/** Resolves at the response's headers. `fetch` could not set Host. */
async function post(url: string, body: unknown, headers = {}, method = "POST") {
  const usual = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  const outgoing = request(url, { method, agent: false, headers: { ...usual, ...headers } });
  const [response] = await once(outgoing.end(typeof body === "string" ? body : JSON.stringify(body)), "response");
  return response;
}

async function openSession(url: string) {
  const response = await post(url, initialize);
  await text(response);
  const headers = { "mcp-session-id": response.headers["mcp-session-id"] };
  await post(url, { jsonrpc: "2.0", method: "notifications/initialized" }, headers);
  return (body, method?) => post(url, body, headers, method);
}

describe.concurrent("the listener", () => {
  test("lets in only its own hosts, listed origins and its token", async ({ rig, expect }) => {
    const tokenFile = join(scratchFolder(), "token");
    writeFileSync(tokenFile, "\ufeffs3cret\r\n");
    const allowed = ["--allow-origin", "https://App.example/", "--allow-host", "gateway.example"];
    const { url } = await rig.listen(["--token-file", tokenFile, ...allowed, "--upstream", await rig.url()]);
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
    const authorization = "Bearer s3cret";
    const statusOf = async (headers, body = initialize) =>
      (await post(url, body, { authorization, ...headers })).resume().statusCode;
    const cases = [
      [200, {}],
      [200, { origin: "https://app.example", host: "gateway.example:8931" }],
      [401, { authorization: "" }],
      [401, { authorization: "Bearer s3cre" }],
      [401, { authorization: "Bearer s3cret2" }],
      [403, { origin: "https://app.example:8443" }],
      [403, { origin: "http://localhost:3000" }],
      [403, { origin: "null" }],
      [403, { host: "rebound.example" }],
      [415, { "content-type": "text/plain" }],
      [413, { "content-length": gatewayLimits.messageBytes + 1 }],
      [400, {}, "{"],
      [400, {}, toolCall(1, "edit", { name: "edit" })],
      [404, { "mcp-session-id": "made-up" }, toolCall(1, "edit", { name: "edit" })],
    ];
    for (const [status, headers, body] of cases)
      expect([await statusOf(headers, body), headers]).toEqual([status, headers]);
    const preflight = await post(url, "", { origin: "https://app.example" }, "OPTIONS");
    expect(preflight.headers["access-control-allow-origin"]).toBe("https://app.example");
    expect(rig.outside.names()).toEqual([]);

    const session = {
      authorization,
      "mcp-session-id": (await post(url, initialize, { authorization })).resume().headers["mcp-session-id"],
    };
    const stream = await post(url, "", session, "GET");
    const statuses = await Promise.all(Array.from({ length: gatewayLimits.clients }, () => statusOf({})));
    expect(statuses.filter((status) => status === 503)).toHaveLength(3);
    stream.destroy();
    await waitFor("the place of the client that left", async () => (await statusOf({})) === 200);
    expect(await statusOf(session, toolCall(1, "edit"))).toBe(404);
    expect(await rig.runs()).toEqual([]);
  });

  test.for([
    ["sessions", undefined, 2],
    ["no sessions", MODERN, 1],
  ])("never crosses two clients with %s", async ([, revision, runs], { rig, expect }) => {
    const { url, child, exited } = await rig.listen(["--read-only", "look", "--", ...rig.command]);
    // The two use the same ids and progress tokens throughout.
    const [ann, bo] = await Promise.all(
      ["ann", "bo"].map(async (name) => {
        const heard = [];
        const client = await rig.connect(
          { url },
          {
            revision,
            capabilities: { elicitation: { form: {} } },
            prepare(client) {
              client.setNotificationHandler("notifications/progress", ({ params }) => heard.push(params.message));
              client.setRequestHandler("elicitation/create", ({ params }) => {
                heard.push(params.message);
                return { action: "accept", content: { word: `${name} agrees` } };
              });
            },
          },
        );
        const finish = rig.outside.stall(name);
        const leave = new AbortController();
        const call = (tool) =>
          client.callTool({ name: tool, arguments: { name }, _meta: { progressToken: tool } }, leave);
        const calls = Promise.all([call("look"), call("edit")]);
        await rig.outside.reached(name, 2);
        return { client, heard, finish, leave, calls };
      }),
    );
    ann.leave.abort();
    await expect(ann.calls).rejects.toThrow();
    await ann.client.listTools();
    for (const { finish } of [ann, bo]) finish();
    expect((await bo.calls).map(textOf)).toEqual(["bo done", "bo done"]);
    const words = await Promise.all([
      ann.client.call("confirm", { name: "ann" }),
      bo.client.call("confirm", { name: "bo" }),
    ]);
    expect(words.map(textOf)).toEqual(["ann agrees", "bo agrees"]);
    expect([new Set(ann.heard), bo.heard]).toEqual([new Set(["ann"]), Array(5).fill("bo")]);

    child.kill("SIGTERM");
    expect(await exited).toBe(0);
    expect((await rig.runs()).map(({ status }) => status)).toEqual(Array(runs).fill("completed"));
  });

  test("gives a client that it cannot tell from another no result of the other's", async ({ rig, expect }) => {
    const gateway = await rig.listen(["--wait", "600", "--upstream", await rig.url()]);
    const [ann, bo] = await Promise.all([1, 2].map(() => rig.connect(gateway, { revision: MODERN })));
    const onprogress = vi.fn();
    async function annGivesUp(name) {
      const [finish, leave] = [rig.outside.stall(name), new AbortController()];
      const call = ann.call("edit", { name }, { signal: leave.signal, onprogress() {} });
      await rig.outside.reached(name);
      leave.abort();
      await expect(call).rejects.toThrow();
      await ann.listTools();
      return finish;
    }

    (await annGivesUp("ended"))();
    await rig.untilEffects("succeeded");
    const finish = await annGivesUp("running");
    const calls = Promise.all(["ended", "running"].map((name) => bo.call("edit", { name }, { onprogress })));
    await bo.listTools();
    finish();
    const notPerformed = { isError: true, content: [{ text: expect.stringMatching(/not performed.*call again/) }] };
    expect(await calls).toMatchObject([notPerformed, notPerformed]);
    expect([rig.outside.names(), onprogress.mock.calls]).toEqual([["ended", "running"], []]);
    expect(textOf(await bo.call("edit", { name: "ended" }))).toBe("ended done");

    const resume = await rig.pause();
    const both = Promise.all([ann, bo].map((client) => client.call("edit", { name: "both" })));
    await rig.untilEffects("succeeded", "succeeded", "succeeded", "held", "held");
    await resume();
    expect([(await both).map(textOf), rig.outside.count("both")]).toEqual([["both done", "both done"], 2]);

    const named = await rig.connect({ url: `${gateway.url}?client=cy` }, { revision: MODERN });
    await named.call("refuse");
    expect(await rig.runs()).toHaveLength(2);
  });

  test("gates each call of a batch, refuses an open id, and drops a call whose client disconnects", async ({
    rig,
    expect,
  }) => {
    const { url } = await rig.listen(["--wait", "600", "--upstream", await rig.url()]);
    const send = await openSession(url);
    const resume = await rig.pause();
    const edit = (id, name) => toolCall(id, "edit", { name });
    const batch = await send([edit(1, "first"), edit(2, "second")]);
    const leaving = await send(edit(3, "left"));
    const client = await rig.connect({ url }, { revision: MODERN });
    const leave = new AbortController();
    const left = client.call("edit", { name: "left too" }, leave).catch(() => {});
    await rig.untilEffects("held", "held", "held", "held");
    expect((await send(edit(1, "again"))).statusCode).toBe(400);
    leave.abort();
    leaving.destroy();
    await left;
    await waitFor(
      "the id to be free",
      async () => (await send({ jsonrpc: "2.0", id: 3, method: "ping" })).statusCode === 200,
    );
    expect(rig.outside.names()).toEqual([]);

    await resume();
    expect((await text(batch)).match(/\w+ done/g).sort()).toEqual(["first done", "second done"]);
    await client.call("edit", { name: "last" });
    await send(undefined, "DELETE");
    await rig.until("completed");
    expect(rig.outside.names().sort()).toEqual(["first", "last", "second"]);
  });
});

test("a mistake is refused before anything starts", async ({ rig, expect, onTestFinished }) => {
  const open = await rig.spawn(["--listen", "0", "--host", "0.0.0.0", "--", ...rig.command]);
  expect([await open.exited, open.output()]).toEqual([2, expect.stringContaining("give it a token to require")]);

  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("PAUSEPOINT_MCP_TOKEN", " ");
  vi.stubEnv("TWO_LINES", "se\ncret");
  expect(() => listenOptions({ listen: 0 })).toThrow("must hold a token");
  expect(() => listenOptions({ allowOrigin: ["*"] })).toThrow("only with --listen");
  const upstream = "http://127.0.0.1/mcp";
  for (const [command, flags, words] of [
    [[], {}, "Name the MCP server"],
    [["server"], { upstream }, "not both"],
    [["server"], { agent: "my agent" }, "--agent must be"],
    [[], { upstream: "localhost:80" }, "http or https"],
    [[], { upstream, bearerEnv: "NEVER_SET" }, "not set: NEVER_SET"],
    [[], { upstream, headerEnv: ["X-Key: secret"] }, "a variable's name"],
    [[], { upstream, headerEnv: ["X-Key=TWO_LINES"] }, "no header may have"],
  ])
    expect(() => gatewayOptions(command, { agent: "a", ...flags }, AbortSignal.abort())).toThrow(words);
});
