import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe } from "vitest";
import { drillAgents } from "@/test/support/drills";
import { asJson, begin, pausepoint } from "@/test/support/operator-cli";
import { sceneTest } from "@/test/support/scene";
import { scratchFolder } from "@/test/support/scratch";

const test = sceneTest();

/** A run whose payment is in flight until `answer` is called. */
async function paying(scene) {
  await scene.worker();
  const answer = scene.outside.stall("pay");
  const id = await scene.start("payer");
  await scene.outside.reached("pay");
  return { id, answer };
}

describe.concurrent("the operator's commands", () => {
  test("pause watches the drain to its end, and resume undoes it", async ({ scene, expect }) => {
    const { id, answer } = await paying(scene);
    const agent = scene.agent("payer");
    await scene.api.patch(`/agents/${agent}`, { budget: { signalMs: 60_000, drainMs: 60_000, checkpointMs: 60_000 } });
    const pause = await begin(scene.server, ["pause", "--agent", agent, "--reason", "a test"]);
    await pause.waitForOutput(/0 of 1 paused/);
    answer();
    expect(await pause.ended).toMatchObject({ code: 0, stdout: expect.stringMatching(/^1 of 1 paused · .* of 3 min/) });
    expect((await scene.run(id)).status).toBe("paused");

    const status = await pausepoint(scene.server, "status");
    expect(status.stdout).toMatch(new RegExp(`1 of 1 paused +Agent ${agent} .*: a test`));
    expect(status.stdout).toMatch(new RegExp(`${agent} +1 +- +- +- +1 `));

    expect((await pausepoint(scene.server, "resume", "--agent", agent)).code).toBe(0);
    await scene.result(id);
    expect(scene.outside.count("pay")).toBe(1);
  });

  test("pause --effect stops runs at that effect only, and resume lets each do it once", async ({ scene, expect }) => {
    const { id: first, answer } = await paying(scene);
    const agent = scene.agent("payer");
    await scene.api.patch(`/agents/${agent}`, { budget: { signalMs: 60_000, drainMs: 60_000, checkpointMs: 60_000 } });
    const scope = ["--agent", agent, "--effect", "pay the invoice"];
    const pause = await begin(scene.server, ["pause", ...scope]);
    await pause.waitForOutput(/1 attempt in flight/);
    answer();
    expect(await pause.ended).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Held: .*Other work goes on/s) });

    const later = await scene.start("payer");
    await scene.until(later, "paused");
    expect([scene.outside.count("think"), scene.outside.count("pay")]).toEqual([2, 1]);
    expect((await pausepoint(scene.server, "resume", ...scope)).code).toBe(0);
    for (const id of [first, later]) await scene.result(id);
    expect([scene.outside.count("think"), scene.outside.count("pay")]).toEqual([2, 2]);
  });

  test("story folds an attached run's repeats, and prints its text harmlessly", async ({ scene, expect }) => {
    const { id } = await scene.api.post("/sessions", { agent: scene.agent("desk"), key: "job" });
    const ask = (key: string, name: string) =>
      scene.api.post(`/sessions/${id}/effects`, { key, name, details: { q: 1 } });
    const end = ({ effectId }, report) => scene.api.post(`/sessions/${id}/effects/${effectId}/end`, report);
    for (const key of ["a", "b", "c"])
      await end(await ask(key, "search\u001b[2J"), { outcome: "succeeded", result: "none", usage: { costUsd: 2 } });
    await end(await ask("d", "pay"), { outcome: "unknown" });
    const { stdout } = await pausepoint(scene.server, "story", id.slice(0, 8));
    expect(stdout).toMatch(/Attached.*× 3 search\\u001b.*\$6\.00.*With +\{ q: 1 \}.*Got +"none".*Effect pay +unknown/s);
  });

  test("storage shows the database's size, and sets trimming on the record", async ({ scene, expect }) => {
    const set = await pausepoint(scene.server, "storage", "--keep", "7d", "--reason", "A small disk");
    expect(set).toMatchObject({ code: 0, stdout: expect.stringContaining("keep 7 days of history") });
    const off = await asJson(scene.server, "storage", "--trim", "off");
    expect(off.json.trimming).toMatchObject({ enabled: false, keepHours: 168, trimsAfterHours: null });
    expect((await pausepoint(scene.server, "storage", "--keep", "90m")).code).toBe(2);
    expect((await scene.api.get("/audit?kind=configureTrimming")).items).toMatchObject([
      { details: { enabled: false } },
      { details: { keepHours: 168 }, reason: "A small disk" },
    ]);
  });

  test("a label and an agent are taken in any letter case, and with spaces", async ({ scene, expect }) => {
    const agent = scene.agent("payer");
    await scene.worker();
    const think = scene.outside.stall("think");
    const { id } = await scene.api.post("/runs", { agent, labels: { team: agent } });
    await scene.outside.reached("think");
    const label = ` TEAM = ${agent.toUpperCase()} `;

    const { json } = await asJson(scene.server, "pause", "--label", label, "--for", "2 H");
    expect(json.hold).toMatchObject({ scope: { labels: { team: agent } }, counts: { paused: 1 } });
    const filters = ["--agent", agent.toUpperCase(), "--status", "Paused, Blocked"];
    expect((await asJson(scene.server, "runs", ...filters)).json.items).toMatchObject([{ id }]);
    think();
    expect(scene.outside.count("pay")).toBe(0);

    expect((await asJson(scene.server, "resume", "--label", label)).json.released).toEqual([json.hold.id]);
    await scene.result(id);
    expect(scene.outside.count("pay")).toBe(1);
  });

  test("resume releases a hold on a misspelt name, and not the one on the real agent", async ({ scene, expect }) => {
    const agent = scene.agent("payer");
    await scene.worker();
    await scene.client.pause({ agent });
    const misspelt = await scene.client.pause({ agent: agent.toUpperCase() });
    expect((await asJson(scene.server, "resume", "--agent", agent.toUpperCase())).json.released).toEqual([misspelt.id]);
  });

  test("pause exits 1 when over budget, and kill names what is left unknown", async ({ scene, expect }) => {
    const { id } = await paying(scene);
    await scene.api.patch(`/agents/${scene.agent("payer")}`, { budget: { signalMs: 1, drainMs: 1, checkpointMs: 1 } });
    const pause = await asJson(scene.server, "pause", id.slice(0, 8));
    expect(pause).toMatchObject({ code: 1, json: { outcome: "over_budget", runs: [{ id, status: "pausing" }] } });

    const kill = await pausepoint(scene.server, "kill", id, "--reason", "stuck");
    expect(kill).toMatchObject({ code: 0, stdout: expect.stringMatching(/Killed 1 run.*"Pay the invoice"/s) });
    expect(await scene.events(id, "run.killed")).toMatchObject([{ data: { reason: "stuck" } }]);
  });

  test("an interrupted pause leaves its hold standing, and says so", async ({ scene, expect }) => {
    const { id } = await paying(scene);
    const pause = await begin(scene.server, ["pause", id]);
    await pause.waitForOutput(/0 of 1 paused/);
    pause.child.kill("SIGINT");
    const { holdIds } = await scene.run(id);
    expect(await pause.ended).toMatchObject({ code: 130, stderr: expect.stringContaining(holdIds[0].slice(0, 8)) });
  });

  test("resume lifts neither a wider hold nor one of two people's, until it is named", async ({ scene, expect }) => {
    const labels = { team: scene.agent("team") };
    const id = await scene.start("payer", {}, labels);
    const wide = await scene.client.pause({ labels });
    const own = await scene.pause(id);
    expect(await asJson(scene.server, "resume", id)).toMatchObject({
      code: 1,
      json: { released: [own.id], remaining: { holds: [{ id: wide.id }], runs: [{ id }] } },
    });

    const { token } = await scene.api.post("/tokens", { name: scene.agent("deploy"), role: "operator" });
    const script = { url: scene.server.url, token };
    const { json: deploy } = await asJson(script, "pause", "--label", `team=${labels.team}`, "--no-wait");
    expect(await asJson(script, "resume", "--label", `team=${labels.team}`)).toMatchObject({
      code: 2,
      json: { error: { code: "conflict" } },
    });
    expect((await pausepoint(script, "resume", "--hold", deploy.hold.id.slice(0, 8))).code).toBe(0);
    expect((await scene.run(id)).holdIds).toEqual([wide.id]);
  });

  test("start reads a file as Windows saves it, and waits for the result", async ({ scene, expect }) => {
    await scene.worker();
    const file = join(scratchFolder(), "input.json");
    await writeFile(file, '\ufeff{\r\n  "value": "Zoë"\r\n}\r\n', "utf16le");
    const { code, stdout } = await pausepoint(scene.server, "start", scene.agent("keeper"), "--input", file, "--wait");
    expect([code, JSON.parse(stdout)]).toEqual([0, { value: "Zoë", padding: 0 }]);
  });

  test("a run that completes with no result is no error", async ({ scene, expect }) => {
    await scene.worker();
    const started = await asJson(scene.server, "start", scene.agent("silent"), "--wait");
    expect(
      await Promise.all([
        pausepoint(scene.server, "start", scene.agent("silent"), "--wait"),
        pausepoint(scene.server, "runs", started.json.id),
      ]),
    ).toMatchObject([
      { code: 0, stdout: "null\n" },
      { code: 0, stdout: expect.stringMatching(/Status +completed/) },
    ]);
  });

  test("an agent's text cannot drive the terminal", async ({ scene, expect }) => {
    const note = "\x1b]0;title\x07\r\nStatus    paused\x9b2J";
    const id = await scene.start("payer", {}, { note });
    const [shown, listed] = await Promise.all([
      pausepoint(scene.server, "runs", id),
      pausepoint(scene.server, "runs", "--agent", scene.agent("payer"), "--json"),
    ]);
    expect(shown.stdout).toContain("note=\\u001b]0;title\\u0007 Status    paused\\u009b2J\n");
    expect(listed.stdout).not.toMatch(/[^\P{Cc}\n]/u);
    expect(JSON.parse(listed.stdout).items).toMatchObject([{ id, labels: { note } }]);
  });

  test("schedule previews and then adds drills, which the calendar lists", async ({ scene, expect }) => {
    await scene.worker({}, drillAgents);
    const agents = [scene.agent("payer").toUpperCase(), scene.agent("shipper")];
    const when = ["--every", "Week", "--on", "FRI", "--at", "11pm", "--gap", "2h", "--time-zone", "tokyo"];
    const schedule = (...more) =>
      pausepoint(scene.server, "schedule", ...agents, ...when, "--blackout", "sat,sun", ...more);

    const refused = await schedule(scene.agent("undeclared"), "--dry-run");
    expect(refused).toMatchObject({ code: 1, stdout: expect.stringMatching(/undeclared +No drill input/) });
    expect((await schedule()).stdout).toMatch(
      /^Scheduled a synthetic drill for 2 agents.*Friday at 23:00, Asia\/Tokyo.*Monday at 00:00.*Saturday and Sunday, all day/s,
    );
    const days = ["--from", "2099-02-01", "--days", "2", "--time-zone", "Asia/Tokyo"];
    expect((await pausepoint(scene.server, "calendar", "--agent", agents[1], ...days)).stdout).toMatch(
      /Sun 1 Feb 2099\n +Blackout, all day.*Mon 2 Feb 2099\n +00:00 +coming +\S+shipper/s,
    );
  });

  test.for([
    [["pause"], {}, "Say what to pause"],
    [["pause", "--agent", "refnuds"], {}, 'no agent named "refnuds"'],
    [["pause", "--agent", "a", "--agent", "b"], {}, "once for each"],
    [["pause", "refunds"], {}, "use --agent"],
    [["status"], { PAUSEPOINT_TOKEN: "" }, "set PAUSEPOINT_TOKEN"],
    [["status", "--token", "wrong"], {}, "refused the token"],
  ])("%j exits 2 and says what to do", async ([args, env, advice], { scene, expect }) => {
    const { ended } = await begin(scene.server, args, env);
    expect(await ended).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(advice) });
  });

  test("they load no package of the server's", async ({ scene, expect }) => {
    const { stderr } = await (await begin(scene.server, ["status"], { NODE_DEBUG: "esm" })).ended;
    const packages = [...stderr.matchAll(/node_modules\/([\w@.-]+)\//g)].map(([, name]) => name);
    expect([...new Set(packages)].filter((name) => name !== ".cache")).toEqual(["commander", "eventsource-parser"]);
  });
});
