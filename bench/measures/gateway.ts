import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Session } from "@/attach/gate/session";
import { withDeployment } from "@/bench/harness/deployment";
import { latencyFigures, type Measure, percentile } from "@/bench/harness/measure";
import { sized } from "@/bench/harness/quick";
import { Transport } from "@/sdk/src/http/transport";
import { cliBundle } from "@/test/support/cli";

const WARM_UP_ROUNDS = sized(100, 0);
const ROUNDS = WARM_UP_ROUNDS + sized(300, 2);
/** A model thinks between two calls, so the report of one does not compete with the next. */
const REST_MS = 25;
const TARGET_MS = 5;
const SERVER = join(import.meta.dirname, "../harness/mcp-server.js");
const details = { path: "/notes/today.md", content: "x".repeat(2000) };

async function timed(work: () => Promise<unknown>): Promise<number> {
  await setTimeout(REST_MS);
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

async function connect(args: string[], env: Record<string, string> = {}) {
  const client = new Client({ name: "bench", version: "1.0.0" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
  let calls = 0;
  async function call(name: string): Promise<void> {
    const [answer] = (await client.callTool({ name, arguments: details })).content;
    if (answer?.type !== "text" || answer.text !== String(++calls))
      throw new Error(`Call ${calls} was not performed once: ${JSON.stringify(answer)}`);
  }
  return { call, close: () => client.close() };
}

export const gateway: Measure = {
  name: "gateway",
  run: (database) =>
    withDeployment({ database }, async ({ server }) => {
      const flags = ["--agent", "gateway", "--read-only", "read", "--", process.execPath, SERVER];
      const env = { PAUSEPOINT_URL: server.url, PAUSEPOINT_TOKEN: server.token };
      const [direct, through] = await Promise.all([
        connect([SERVER]),
        connect([await cliBundle(), "mcp", ...flags], env),
      ]);
      const transport = new Transport(server);
      const session = new Session(transport, { agent: "gate-alone", key: "bench" });
      const rounds: Record<"direct" | "gate" | "effect" | "read", number>[] = [];
      try {
        for (let round = 0; round < ROUNDS; round++) {
          let asking!: ReturnType<Session["ask"]>;
          const gate = await timed(() => (asking = session.ask({ key: String(round), name: "write", details })));
          await session.report(await asking, { outcome: "succeeded" }, AbortSignal.timeout(60_000));
          rounds.push({
            gate,
            direct: await timed(() => direct.call("write")),
            read: await timed(() => through.call("read")),
            effect: await timed(() => through.call("write")),
          });
        }
      } finally {
        transport.close();
        await Promise.all([direct.close(), through.close()]);
      }

      const samples = (of: keyof (typeof rounds)[number]) => rounds.slice(WARM_UP_ROUNDS).map((round) => round[of]);
      const median = (of: keyof (typeof rounds)[number]) => percentile(samples(of), 50);
      const added = { unit: "ms", samples: ROUNDS - WARM_UP_ROUNDS, target: { atMost: TARGET_MS } };
      return [
        ...latencyFigures("a tool call without the gateway", samples("direct")),
        ...latencyFigures("the gate alone", samples("gate")),
        ...latencyFigures("an effect through the gateway", samples("effect")),
        {
          ...added,
          what: "what the gateway adds to an effect beyond the gate, p50",
          value: median("effect") - median("direct") - median("gate"),
        },
        { ...added, what: "what it adds to a read, p50", value: median("read") - median("direct") },
      ];
    }),
};
