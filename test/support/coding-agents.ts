/** For tests of the hook: a user's machine that is not this one, and an operator who watches its agent. */
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { apiOf } from "./api";
import { scratchFolder } from "./scratch";
import { waitFor } from "./wait";

/** Nothing of this process's environment is passed on, so no test can find the real ~/.claude or ~/.codex. */
export function createMachine() {
  const root = scratchFolder();
  const [home, work] = [join(root, "it's home"), join(root, "shop")];
  const env = { HOME: home, CLAUDE_CONFIG_DIR: join(home, ".claude"), CODEX_HOME: join(home, ".codex") };
  for (const folder of [work, env.CLAUDE_CONFIG_DIR, env.CODEX_HOME]) mkdirSync(folder, { recursive: true });

  /** With `input: null`, standard input stays open. */
  function start([command, ...args], { input = "", env: more = {} } = {}) {
    const child = spawn(command, args, { cwd: work, env: { PATH: "", ...env, ...more } });
    const printed = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => {
        printed[name] += text;
      });
    }
    child.stdin.on("error", () => {});
    if (input !== null) child.stdin.end(input);
    const ended = new Promise((resolve, reject) => {
      child.once("error", reject).once("close", (code) => resolve({ code, ...printed }));
    });
    return Object.assign(ended, { child });
  }
  return { root, home, work, env, start };
}

/** A new agent's name, a worker's token for it alone, and an admin's view of its newest run. */
export async function createOperator(server) {
  const api = apiOf(server);
  const agent = `coder-${randomUUID()}`;
  const { token } = await api.post("/tokens", { name: agent, role: "worker", agents: [agent] });
  const run = async () => {
    const [newest] = (await api.get(`/runs?agent=${agent}`)).items;
    return newest && api.get(`/runs/${newest.id}`);
  };
  async function effects() {
    const id = (await run())?.id;
    return id ? (await api.get(`/runs/${id}/effects`)).items : [];
  }
  const effect = (status) =>
    waitFor(`an effect that is ${status}`, async () => (await effects()).find((each) => each.status === status));
  return {
    api,
    agent,
    env: { PAUSEPOINT_URL: server.url, PAUSEPOINT_TOKEN: token },
    run,
    effects,
    effect,
    statuses: async () => (await effects()).map(({ label, status }) => `${label} ${status}`),
    until: (status) =>
      waitFor(`the run to be ${status}`, async () => {
        const now = await run();
        return now?.status === status && now;
      }),
    /** Gives the function that resumes. */
    async pause(scope = { agent }) {
      const { id } = await api.post("/holds", { scope });
      return () => api.post(`/holds/${id}/release`);
    },
    async reject(reason) {
      const { id, runId } = await effect("held");
      await api.post(`/runs/${runId}/effects/${id}/reject`, { reason });
    },
    kill: async (reason) => api.post(`/runs/${(await run()).id}/kill`, { reason }),
  };
}
