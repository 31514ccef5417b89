import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, vi } from "vitest";
import { startCompany } from "@/test/support/company";
import {
  cancel,
  gateTimeout,
  gatewayTest,
  MODERN,
  npmServer,
  textOf,
  toolCall,
  WAIT_TOOL,
} from "@/test/support/mcp/gateway";
import { freePort, scratchFolder } from "@/test/support/scratch";
import { waitFor } from "@/test/support/wait";

const test = gatewayTest(await startCompany());
const refused = (words: RegExp) => ({ isError: true, content: [{ type: "text", text: expect.stringMatching(words) }] });
const paused = refused(/is paused, and was not performed/);
const reject = (rig, { runId, id }, reason) => rig.api.post(`/runs/${runId}/effects/${id}/reject`, { reason });

describe.concurrent("under a hold", () => {
  test("the filesystem server reads, and writes nothing then or later", async ({ rig, expect }) => {
    const folder = scratchFolder();
    const [notes, other] = [join(folder, "notes.txt"), join(folder, "other.txt")];
    writeFileSync(notes, "a");
    // In this mode the client starts one more gateway first, to probe the server's revision.
    const gateway = await rig.stdio(["--trust-hints", "--", ...npmServer("filesystem", folder)]);
    const client = await rig.connect(gateway, { mode: "auto" });
    const edit = () => client.call("edit_file", { path: notes, edits: [{ oldText: "a", newText: "aa" }] });
    const write = () => client.call("write_file", { path: other, content: "b" });
    const resume = await rig.pause();
    await rig.until("paused");

    for (let tries = 0; tries < 3; tries++) expect(await edit()).toEqual(paused);
    expect(await write()).toEqual(paused);
    expect(textOf(await client.call("read_text_file", { path: notes }))).toBe("a");
    const [heldEdit, heldWrite] = await rig.untilEffects("held", "held");
    expect(heldEdit.label).toBe("edit_file");
    expect(textOf(await client.call(WAIT_TOOL, { seconds: 0.1 }))).toMatch(/are paused.*again to go on waiting/);

    const told = client.call(WAIT_TOOL, { seconds: 50 });
    await reject(rig, heldWrite, 'Not "that" file');
    expect(textOf(await told)).toMatch(/rejected your call of "write_file".*Not "that" file/);
    const onprogress = vi.fn();
    const resumed = client.call(WAIT_TOOL, { seconds: 50 }, { onprogress });
    await waitFor("progress", () => onprogress.mock.calls.length > 0);
    await resume();
    expect(textOf(await resumed)).toMatch(/^The tools are not paused/);
    expect(readFileSync(notes, "utf8")).toBe("a");

    expect(await write()).toEqual(refused(/rejected by an operator.*Not "that" file/));
    expect((await edit()).isError).toBeUndefined();
    await client.close();
    await rig.until("completed");
    expect(await rig.runs()).toHaveLength(1);
    expect([readFileSync(notes, "utf8"), existsSync(other)]).toEqual(["aa", false]);
    expect(await rig.effects()).toMatchObject([{ id: heldEdit.id, status: "succeeded" }, { status: "rejected" }]);
  });

  test("of a rule, writes stop at its limit, reads are counted, and the model is told why", async ({ rig, expect }) => {
    await rig.api.post("/rules", { name: "Stuck", scope: { agent: rig.agent }, when: { effects: 2 }, mode: "pause" });
    const client = await rig.connect(await rig.stdio(["--read-only", "look", "--upstream", await rig.url()]));
    const round = () => client.call("look", { name: "seen" }).then(() => client.call("edit", { name: "same" }));
    const answers = [await round(), await round(), await round()];
    expect(answers[2]).toEqual(refused(/The rule "Stuck" has paused .* "edit" would make 3 effects in one run/));
    expect(rig.outside.count("same")).toBe(2);
    await waitFor("its reads", async () => (await rig.run()).usage.calls === 3);
    expect(await rig.run()).toMatchObject({ status: "paused", usage: { effects: 2 } });
  });

  test("a call that was admitted drains, and an operator can stop the wait for one", async ({ rig, expect }) => {
    const client = await rig.connect(await rig.stdio(["--upstream", await rig.url()]));
    const [finish, finishStuck] = [rig.outside.stall("slow"), rig.outside.stall("stuck")];
    const [slow, stuck] = [client.call("edit", { name: "slow" }), client.call("edit", { name: "stuck" })];
    await Promise.all([rig.outside.reached("slow"), rig.outside.reached("stuck")]);
    await rig.pause();
    expect(await client.call("edit", { name: "next" })).toEqual(paused);
    finish();
    expect(textOf(await slow)).toBe("slow done");
    await rig.untilEffects("succeeded", "in_flight", "held");
    const { id, status } = await rig.run();
    expect(status).toBe("pausing");

    await rig.api.post("/runs/abort-effects", { runIds: [id] });
    expect(await stuck).toEqual(refused(/may or may not have been performed. An operator stopped/));
    expect(await rig.run()).toMatchObject({ status: "paused", doubts: [{ kind: "unknown_effect" }] });
    finishStuck();
    await rig.untilEffects("succeeded", "succeeded", "held");
    expect(rig.outside.count("next")).toBe(0);
  });

  test("no odd form of a call gets round the gate", async ({ rig, expect }) => {
    const client = await rig.raw(["--read-only", "look", "--upstream", await rig.url()]);
    await rig.pause();
    const edit = (id, more?) => toolCall(id, "edit", { name: "edit" }, more);
    client.write(JSON.stringify([edit(1), toolCall(2, "look", { name: "batched" })]));
    client.send(edit(undefined));
    client.send({ ...edit(3), method: "Tools/Call" });
    client.send(toolCall(4, "look", { name: "edit" }, { Name: "edit" }));
    client.send(edit(5, { task: {} }));
    client.send(edit(6, { inputResponses: {}, requestState: "round 2" }));
    client.send({ ...edit(7), Params: toolCall(7, "look").params });
    client.send(toolCall(8, "look", { name: "look" }));
    client.send(edit(8));
    client.send(toolCall(9, ["look"]));
    await waitFor("every answer", () => client.received.length === 10);

    const answersTo = (id) =>
      client.received.filter((sent) => sent.id === id).map(({ result, error }) => result ?? error);
    expect([undefined, 3, 4, 5, 6, 7, 9].flatMap(answersTo)).toMatchObject([
      { code: -32_600 },
      { code: -32_601 },
      { code: -32_602 },
      { message: expect.stringContaining("is paused") },
      paused,
      paused,
      { code: -32_602 },
    ]);
    expect(answersTo(8)).toContainEqual(paused);
    expect(rig.outside.names()).toEqual(["look"]);
  });

  test.for([undefined, MODERN])(
    "a hint holds only until the list changes, in revision %s",
    async (revision, { rig, expect }) => {
      const flags = ["--trust-hints", "--read-only", "change", "--", ...rig.command];
      const client = await rig.connect(await rig.listen(flags), { revision });
      await client.call("refuse");
      await rig.pause();
      expect(textOf(await client.call("look", { name: "look" }))).toBe("look done");
      await client.call("change");
      expect(await client.call("look", { name: "look" })).toMatchObject(paused);
      expect(rig.outside.count("look")).toBe(1);
    },
  );

  test("with --wait, copies become one, and a cancelled call is dropped", async ({ rig, expect }) => {
    const client = await rig.raw(["--wait", "600", "--upstream", await rig.url()]);
    const resume = await rig.pause();
    for (const id of [1, 2, 3]) client.send(toolCall(id, "edit", { name: "copied" }, { _meta: { progressToken: id } }));
    client.send(toolCall(4, "edit", { name: "cancelled" }));
    client.send(toolCall(5, "edit", { name: "rejected" }));
    const held = await rig.untilEffects("held", "held", "held");
    await reject(
      rig,
      held.find(({ details }) => JSON.stringify(details).includes("rejected")),
      "No",
    );
    expect((await client.answer(5)).result).toEqual(refused(/rejected by an operator/));
    for (const message of [cancel(1), cancel(4), { id: 6, method: "ping" }]) client.send(message);
    await client.answer(6);

    await resume();
    for (const id of [2, 3]) expect(textOf((await client.answer(id)).result)).toMatch(/^copied done\n.*performed once/);
    client.child.stdin.end();
    expect(await client.exited).toBe(0);
    expect(rig.outside.names()).toEqual(["copied"]);
    expect(client.received.filter(({ id }) => id === 1 || id === 4)).toEqual([]);
  });
});

describe.concurrent("an admitted call", () => {
  const clients = [
    ["stdio", undefined],
    ["http", undefined],
    ["http", MODERN],
  ];
  test.for(clients)(
    "is performed once for a client on %s (%s) that retries it",
    async ([front, revision], { rig, expect }) => {
      const gateway = await rig.gateway(front, ["--upstream", await rig.url()]);
      const client = await rig.connect(revision ? { url: `${gateway.url}?client=ann` } : gateway, { revision });
      async function giveUpOn(name) {
        const finish = rig.outside.stall(name);
        const timeout = new AbortController();
        const call = client.call("edit", { name, and: 1 }, { signal: timeout.signal });
        await rig.outside.reached(name);
        timeout.abort();
        await expect(call).rejects.toThrow();
        // Over HTTP a retry could overtake the cancellation.
        await client.listTools();
        return finish;
      }

      const finishFirst = await giveUpOn("running");
      const retry = client.call("edit", { and: 1, name: "running" });
      (await giveUpOn("ended"))();
      finishFirst();
      expect(textOf(await retry)).toMatch(/^running done\n.*performed once/);
      await rig.untilEffects("succeeded", "succeeded");
      expect(textOf(await client.call("edit", { name: "ended", and: 1 }))).toMatch(/^ended done\n.*performed once/);
      expect(rig.outside.names()).toEqual(["running", "ended"]);

      expect(textOf(await client.call("edit", { name: "ended", and: 1 }))).toBe("ended done");
      expect(rig.outside.count("ended")).toBe(2);
    },
  );

  test.for(["closes its input", "sends SIGTERM"])(
    "is recorded although its client %s",
    async (how, { rig, expect }) => {
      const client = await rig.raw(["--", ...rig.command]);
      const finish = rig.outside.stall("twice");
      client.write([1, 2].map((id) => JSON.stringify(toolCall(id, "edit", { name: "twice" }))).join("\n"));
      await rig.outside.reached("twice", 2);
      // This one waits for an answer of the client's.
      client.send(toolCall(3, "confirm", { name: "confirm" }));
      const question = await waitFor("the question", () => client.received.find(({ method }) => method));
      if (how === "closes its input") {
        client.child.stdin.end();
      } else {
        client.child.kill("SIGTERM");
        let id = 3;
        await waitFor("a refusal", async () => {
          client.send(toolCall(++id, "nothing", {}));
          return JSON.stringify(await client.answer(id)).includes("shutting down");
        });
        client.send({ id: question.id, error: { code: -1, message: "No" } });
      }
      await waitFor("the question's call to end", async () =>
        (await rig.effects()).some(({ label, status }) => label === "confirm" && status === "failed"),
      );
      finish();
      expect(await client.exited).toBe(0);
      expect((await rig.effects()).filter(({ label }) => label === "edit")).toMatchObject([
        { status: "succeeded" },
        { status: "succeeded" },
      ]);
      expect(await rig.run()).toMatchObject({ status: "completed", doubts: [] });
    },
  );

  test("is unknown if its server dies, and the gateway then exits 1", async ({ rig, expect }) => {
    const client = await rig.raw(["--", ...rig.command]);
    client.send(toolCall(1, "crash", { name: "crash" }));
    expect((await client.answer(1)).result).toEqual(refused(/may or may not have been performed.*has exited/));
    expect(await client.exited).toBe(1);
    await rig.untilEffects("unknown");
  });

  test("is unknown if its connection is lost, and its repeat is then held", async ({ rig, expect }) => {
    const fates = {
      reset: (response) => response.destroy(),
      cut: (response) => response.writeHead(200, { "content-type": "text/event-stream" }).end(),
      proxy: (response) => response.writeHead(504).end(),
      denied: (response) => response.writeHead(403).end(),
    };
    const arrived = [];
    const url = await rig.serve(async (request, response) => {
      const { id, method, params } = JSON.parse(Buffer.concat(await request.toArray()).toString() || "{}");
      const answer = (fields) =>
        response.setHeader("content-type", "application/json").end(JSON.stringify({ jsonrpc: "2.0", id, ...fields }));
      if (method !== "tools/call") return answer({ result: { protocolVersion: "2025-03-26" } });
      arrived.push(params.name);
      if (params.name === "timeout") answer({ error: { code: -32_001, message: "Request timed out" } });
      else fates[params.name](response);
    });
    const client = await rig.raw(["--upstream", url]);
    const names = [...Object.keys(fates), "timeout"];
    let id = 0;
    const call = async (name) => {
      client.send(toolCall(++id, name));
      return JSON.stringify(await client.answer(id));
    };
    for (const name of names) await call(name);
    await rig.untilEffects("unknown", "unknown", "unknown", "failed", "unknown");
    await waitFor("the repeat to be held", async () => /is held.*An operator must first say/.test(await call("reset")));
    expect(arrived).toEqual(names);
  });
});

test("without Pausepoint the gateway lists and reads, and performs no effect", async ({ rig, expect }) => {
  const env = { PAUSEPOINT_URL: `http://127.0.0.1:${await freePort()}`, ...gateTimeout(500) };
  const client = await rig.connect(await rig.stdio(["--read-only", "look", "--upstream", await rig.url()], env));
  expect((await client.listTools()).tools.at(-1).name).toBe(WAIT_TOOL);
  expect(textOf(await client.call("look", { name: "look" }))).toBe("look done");
  expect(await client.call("edit", { name: "edit" })).toEqual(refused(/was not performed.*Cannot reach Pausepoint/));
  expect(await client.call(WAIT_TOOL)).toEqual(refused(/Cannot reach Pausepoint/));
  expect(rig.outside.names()).toEqual(["look"]);
});
