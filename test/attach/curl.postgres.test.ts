import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { startCompany } from "@/test/support/company";
import { scratchFolder } from "@/test/support/scratch";
import { waitFor } from "@/test/support/wait";

const { root, url, secretFor } = await startCompany();
const [, script] = /^```sh\n(# Sends a JSON body.*?)^```/ms.exec(readFileSync("docs/attached-agents.md", "utf8"));
const token = await secretFor({ role: "worker", agents: ["nightly-report"] });

function startScript(env = {}) {
  const cwd = scratchFolder();
  const settings = { PATH: process.env.PATH, HOME: cwd, PAUSEPOINT_URL: url, PAUSEPOINT_TOKEN: token, ...env };
  const ended = promisify(execFile)("sh", ["-c", script], { cwd, env: settings }).catch((error) => error);
  return { ended, hasWritten: () => existsSync(join(cwd, "report.txt")) };
}

async function startUnderHold() {
  const hold = await root.post("/holds", { scope: { agent: "nightly-report" } });
  const started = startScript();
  const run = await waitFor("the held effect", async () =>
    (await root.get("/runs?status=paused")).items.find(({ heldEffects }) => heldEffects === 1),
  );
  return { ...started, run, resume: () => root.post(`/holds/${hold.id}/release`) };
}

test("the manual's script waits under a hold, and then writes and reports", async () => {
  const { ended, hasWritten, run, resume } = await startUnderHold();
  expect(hasWritten()).toBe(false);
  await resume();
  expect(await ended).toEqual({ stdout: "", stderr: "" });
  expect(hasWritten()).toBe(true);
  expect((await root.get(`/runs/${run.id}`)).status).toBe("completed");
  expect((await root.get(`/runs/${run.id}/effects`)).items).toMatchObject([{ status: "succeeded" }]);
});

test("it writes nothing if it is rejected, or if it cannot ask", async () => {
  const { ended, hasWritten, run } = await startUnderHold();
  const [effect] = (await root.get(`/runs/${run.id}/effects`)).items;
  await root.post(`/runs/${run.id}/effects/${effect.id}/reject`, { reason: "The figures are wrong" });
  expect(await ended).toMatchObject({ code: 1, stderr: expect.stringContaining("The figures are wrong") });

  const refused = startScript({ PAUSEPOINT_TOKEN: "wrong" });
  expect(await refused.ended).toMatchObject({ code: 1, stderr: expect.stringContaining("The token is wrong") });
  expect([hasWritten(), refused.hasWritten()]).toEqual([false, false]);
});
