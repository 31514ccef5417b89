import { spawn } from "node:child_process";
import { once } from "node:events";
import { withDeployment } from "@/bench/harness/deployment";
import { latencyFigures, type Measure } from "@/bench/harness/measure";
import { sized } from "@/bench/harness/quick";
import { apiOf } from "@/test/support/api";
import { cliBundle } from "@/test/support/cli";

const WARM_UP_ROUNDS = sized(10, 0);
const ROUNDS = WARM_UP_ROUNDS + sized(100, 1);
const TARGET_MS = 150;

async function timeNode(args: string[], env: Record<string, string>, input = ""): Promise<number> {
  const startedAt = performance.now();
  const child = spawn(process.execPath, args, { env: env as NodeJS.ProcessEnv, stdio: ["pipe", "ignore", "inherit"] });
  child.stdin.end(input);
  const [code] = await once(child, "exit");
  if (code !== 0) throw new Error(`The hook exited with ${code}`);
  return performance.now() - startedAt;
}

export const hook: Measure = {
  name: "hook",
  run: (database) =>
    withDeployment({ database }, async ({ server, client }) => {
      const args = [await cliBundle(), "hook", "claude-code"];
      const env = { PAUSEPOINT_URL: server.url, PAUSEPOINT_TOKEN: server.token };
      const rounds: Record<"before" | "after" | "read" | "node", number>[] = [];
      for (let round = 0; round < ROUNDS; round++) {
        const call = { session_id: "bench", tool_use_id: `call-${round}`, tool_input: { content: "x".repeat(2000) } };
        const time = (hook_event_name: string, tool_name: string) =>
          timeNode(args, env, JSON.stringify({ hook_event_name, tool_name, ...call }));
        rounds.push({
          before: await time("PreToolUse", "Write"),
          after: await time("PostToolUse", "Write"),
          read: await time("PreToolUse", "Read"),
          node: await timeNode(["--eval", ""], env),
        });
      }
      const [run] = (await apiOf(server).get("/runs?agent=claude-code")).items;
      const effects = run ? (await client.effects(run.id)).items : [];
      const succeeded = effects.filter(({ status }) => status === "succeeded").length;
      if (succeeded !== ROUNDS) throw new Error(`${ROUNDS} tools ran, and ${succeeded} effects succeeded`);

      const samples = (of: keyof (typeof rounds)[number]) => rounds.slice(WARM_UP_ROUNDS).map((round) => round[of]);
      return [
        ...latencyFigures("the hook before a write, from start to exit", samples("before"), TARGET_MS),
        ...latencyFigures("the hook after a write", samples("after"), TARGET_MS),
        ...latencyFigures("the hook before a read", samples("read"), TARGET_MS),
        ...latencyFigures("Node.js alone", samples("node")),
      ];
    }),
};
