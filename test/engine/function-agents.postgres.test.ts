import { join } from "node:path";
import { createClient } from "pausepoint/sdk";
import { describe, expect } from "vitest";
import { sceneTest, shortTimeout } from "@/test/support/scene";
import { waitFor } from "@/test/support/wait";

const test = sceneTest(shortTimeout);
const entry = join(import.meta.dirname, "../support/agents/functions.ts");

const findingOf = ({ api }, hold, code) =>
  waitFor(`the finding ${code}`, async () =>
    (await api.get(`/holds/${hold.id}/review`)).findings.find((finding) => finding.code === code),
  );

/** Pauses the run once it has mailed a and b, and resumes it on a worker whose list has lost those two. */
async function resumeOnShorterList(scene, agent) {
  const first = await scene.worker({ LIST: "abcd" }, entry);
  const answer = scene.outside.stall("b");
  const id = await scene.start(agent);
  await scene.outside.reached("b");
  const hold = await scene.pause(id);
  answer();
  await scene.until(id, "paused");
  await first.stop();
  await scene.worker({ LIST: "cd" }, entry);
  await scene.client.resume(hold.id);
  return { id, hold };
}

describe.concurrent("a function agent", () => {
  test("has let go when it shows as paused, and goes on in another process with nothing repeated", async ({
    scene,
  }) => {
    const { outside } = scene;
    const first = await scene.worker({}, entry);
    const answer = outside.stall("draft b");
    const id = await scene.start("batch", ["a", "b"]);
    await outside.reached("draft b");
    const resume = await scene.paused(id);
    expect(outside.names()).toEqual(["take", "draft a", "a", "draft b", "give back"]);
    expect(await scene.run(id)).toMatchObject({ journalLength: 2, warnings: [], pause: { abortedCalls: 1 } });
    await first.stop();
    await scene.worker({}, entry);
    answer();
    await resume();
    expect(await scene.result(id)).toBe("done");
    expect(outside.names().slice(5)).toEqual(["take", "draft b", "b", "give back"]);
    expect(await scene.effects(id)).toMatchObject([{ label: "mail", details: [{ to: "a" }] }, { label: "mail" }]);
  });

  test("that takes the pause for an error starts nothing, and gets a warning and a finding", async ({ scene }) => {
    await scene.worker({}, entry);
    scene.outside.stall("draft");
    const id = await scene.start("swallows");
    await scene.outside.reached("draft");
    const hold = await scene.pause(id);
    expect((await findingOf(scene, hold, "unclean_unwinding")).message).toContain('ask for the effect "mail"');
    expect((await scene.until(id, "paused")).warnings).toMatchObject([{ code: "work_while_unwinding" }]);
    expect(scene.outside.names()).toEqual(["draft"]);
  });

  test("whose replay drifts is blocked, and only those who may read payloads see the arguments", async ({ scene }) => {
    const { id } = await resumeOnShorterList(scene, "drifts");
    const [{ message }] = (await scene.blocked(id, "journal_mismatch")).blockers;
    expect(message).toMatch(/in the journal: \[\{"to":"a".*asked for: \[\{"to":"c"/);
    expect(scene.outside.names()).toEqual(["a", "b"]);
    const { token } = await scene.api.post("/tokens", { name: scene.agent("viewer"), role: "viewer" });
    const seen = await createClient({ url: scene.server.url, token }).get(id);
    expect(seen.blockers[0].message).toContain("which has other arguments");
    expect(JSON.stringify([seen, await scene.events(id, "run.blocked")])).not.toContain("hunter2");
  });

  test("gets new replies on a retry, and new attempts with each effect", async ({ scene }) => {
    await scene.worker({}, entry);
    const id = await scene.start("bad-replies", ["a", "b", "c"]);
    await scene.result(id);
    expect(scene.outside.names()).toEqual([..."abc"].flatMap((to) => [`judge ${to}`, `judge ${to}`, to]));
    expect((await scene.events(id, "step.failed")).map(({ data }) => data.failures)).toEqual([1, 1, 1]);
  });

  test("is warned of a long journal until it starts a new one", async ({ scene }) => {
    await scene.worker({}, entry);
    const id = await scene.start("hoards", 4);
    const { warnings } = await scene.until(id, ({ waitingFor }) => waitingFor === "message");
    expect(warnings).toMatchObject([{ code: "long_journal" }]);
    await scene.client.send(id, "go on");
    expect((await scene.until(id, ({ step }) => step === 1)).warnings).toEqual([]);
  });
});

test("a step agent whose details change under one key goes on, and its review is not clean", async ({ scene }) => {
  const { id, hold } = await resumeOnShorterList(scene, "by-index");
  await scene.result(id);
  expect(await findingOf(scene, hold, "replay_drift")).toMatchObject({ severity: "failure", runs: 1 });
  expect(scene.outside.names()).toEqual(["a", "b"]);
});
