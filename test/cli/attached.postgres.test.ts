import { describe, test } from "vitest";
import { startCompany } from "@/test/support/company";
import { asJson, begin, pausepoint } from "@/test/support/operator-cli";

const company = await startCompany();
const { root } = company;
const server = { url: company.server.services.publicUrl, token: await company.secretFor({ role: "operator" }) };

async function attach(agent: string) {
  const { id } = await root.post("/sessions", { agent, key: "nightly", via: "claude-code" });
  const ask = (key: string) =>
    root.post(`/sessions/${id}/effects`, { key, name: "pay", details: { cents: 480 }, timeoutMs: 600_000 });
  const end = ({ effectId }, outcome: string) => root.post(`/sessions/${id}/effects/${effectId}/end`, { outcome });
  return { id, ask, end };
}

const printed = async (...args: string[]) => (await pausepoint(server, ...args)).stdout;

describe.concurrent("the operator's commands on an attached run", () => {
  test("pause says that only its tools stop, and reject's reason reaches the agent", async ({ expect }) => {
    const { id, ask, end } = await attach("payer");
    await root.patch("/agents/payer", { budget: { signalMs: 60_000, drainMs: 60_000, checkpointMs: 60_000 } });
    const first = await ask("first");
    const follow = await begin(server, ["follow", id]);
    const pause = await begin(server, ["pause", "--agent", "payer"]);
    await pause.waitForOutput(/0 of 1 paused/);
    await end(first, "succeeded");
    expect(await pause.ended).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(
        /^1 of 1 paused \(attached: tools only\) .*\nThe run is attached: .* no checkpoint/,
      ),
    });
    await follow.waitForOutput(/Its tools are stopped. The agent may still be running/);

    const { effectId } = await ask("second");
    const listed = await printed("reject", id);
    expect(listed).toMatch(new RegExp(`^${effectId.slice(0, 8)} +"pay".*cents: 480`, "s"));
    expect(listed).toContain("runs as soon as you resume, unless you reject it.");
    expect((await pausepoint(server, "reject", id, effectId)).code).toBe(2);
    expect(await printed("reject", id, effectId.slice(0, 8), "--reason", "Too much")).toMatch(
      /^Rejected "pay".*told once, with your reason. If it then makes a new, equal request, an open gate admits it/s,
    );
    expect(await printed("resume", "--agent", "payer")).toContain("still waits for, or asks for again, runs now");
    expect(await ask("third")).toMatchObject({ decision: "rejected", reason: "Too much" });
    expect(await ask("second")).toMatchObject({ decision: "rejected" });
    expect(await end(await ask("fourth"), "succeeded")).toMatchObject({ status: "succeeded" });

    await root.post(`/sessions/${id}/end`);
    expect((await follow.ended).code).toBe(0);
    const shown = await printed("runs", id);
    expect(shown).toMatch(/Attached +Through Claude Code's hooks. Its agent ended the session.\nSession +nightly/);
    expect(shown).not.toMatch(/Step|Result/);
  });

  test("resolve --all settles the effects that were listed, and none if another has become unknown", async ({
    expect,
  }) => {
    const { id, end } = await attach("coder");
    const lose = async (key: string) => end(await root.post(`/sessions/${id}/effects`, { key, name: key }), "unknown");
    const statuses = async () => (await root.get(`/runs/${id}/effects`)).items.map(({ status }) => status);
    await lose("patch");
    const [, ...flags] = /(--all) (--listed) (\w+)/.exec(await printed("resolve", id));
    await lose("deploy");
    const stale = await asJson(server, "resolve", id, ...flags, "--happened");
    expect([stale.code, await statuses()]).toEqual([1, ["unknown", "unknown"]]);
    expect(await printed("resolve", id, "--all", "--listed", stale.json.listed, "--happened")).toContain(
      "2 effects happened",
    );
    expect(await statuses()).toEqual(["succeeded", "succeeded"]);
  });

  test("status shows a repeat that waits while its run is running, and kill says what it cannot end", async ({
    expect,
  }) => {
    const { id, ask, end } = await attach("repeater");
    await root.post("/runs", { agent: "queuer" });
    await end(await ask("first"), "unknown");
    await ask("second");
    const status = await printed("status");
    expect(status).toMatch(/repeater \(attached\) +- +1 /);
    expect(status).toMatch(/Waiting for a verdict\n.* repeater \(attached\) +running, repeat held/);
    const listed = await printed("runs", "--kind", "attached");
    expect([listed.includes("repeater"), listed.includes("queuer")]).toEqual([true, false]);
    expect(await root.get(`/runs/${id}/recovery`)).toMatchObject({ unloadable: null });
    expect(await printed("trust", "repeater")).toMatch(/Next: First settle each unknown effect.* Run a live drill/);
    expect(await pausepoint(server, "drill", "repeater")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--kind live"),
    });
    expect(await printed("kill", id, "--reason", "Enough")).toContain("It does not end the agent's process");
  });
});
