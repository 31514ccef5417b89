/** A machine with the makers' real program, the package pausepoint-attach, and a mock model. */
import { appendFileSync, cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { startMockModel } from "@/attach/hooks/check/mock-model";
import { createMachine, createOperator } from "@/test/support/coding-agents";

const { REAL_AGENTS_DIR } = process.env;
const interfaces = Object.values(networkInterfaces()).flat();
if (!REAL_AGENTS_DIR || interfaces.some(({ internal }) => !internal))
  throw new Error("Run these with `npm run test:real-agents`, which leaves them nothing but loopback.");

const codexSettings = `check_for_update_on_startup = false
[analytics]
enabled = false
`;

const programs = {
  "claude-code": {
    settings: ".claude/settings.json",
    shell: (command) => ({ name: "Bash", input: { command } }),
    background: (command) => ({ name: "Bash", input: { command, run_in_background: true } }),
    subagent: (prompt) => ({ name: "Agent", input: { description: "Help", prompt, run_in_background: false } }),
    mcp: (name, input) => ({ name: `mcp__files__${name}`, input }),
    mcpServer: ([command, ...args]) => [
      ".claude/.claude.json",
      JSON.stringify({ mcpServers: { files: { command, args } } }),
    ],
    line: (_, mayWrite) => [
      ...["claude", "--print", "Work", "--permission-mode", "manual"],
      ...["--allowedTools", mayWrite ? "Bash,Agent,Skill,mcp__files" : "Read"],
    ],
  },
  codex: {
    settings: ".codex/hooks.json",
    shell: (cmd) => ({ name: "exec_command", input: { cmd } }),
    background: (cmd) => ({ name: "exec_command", input: { cmd, yield_time_ms: 250 } }),
    subagent: (message) => ({
      name: "spawn_agent",
      namespace: "collaboration",
      input: { task_name: "help", message, fork_turns: "none" },
    }),
    mcp: (name, input) => ({ name, namespace: "mcp__files", input }),
    mcpServer: ([command, ...args]) => [
      ".codex/config.toml",
      `[mcp_servers.files]\ncommand = ${JSON.stringify(command)}\nargs = ${JSON.stringify(args)}\nrequired = true\ndefault_tools_approval_mode = "approve"\n`,
    ],
    line: (modelUrl, mayWrite) => [
      ...["codex", "exec", "--skip-git-repo-check", "--sandbox", mayWrite ? "workspace-write" : "read-only"],
      ...["--config", 'model_provider="mock"'],
      ...["--config", `model_providers.mock={name="mock",base_url="${modelUrl}/v1",wire_api="responses"}`, "Work"],
    ],
  },
};

export async function createLaptop(name, server) {
  const program = programs[name];
  const machine = createMachine();
  const operator = await createOperator(server);
  const installed = join(machine.root, "pausepoint-attach");
  cpSync("dist/attach", installed, { recursive: true });
  const codexConfig = join(machine.env.CODEX_HOME, "config.toml");
  writeFileSync(codexConfig, codexSettings);
  const env = {
    PATH: [join(REAL_AGENTS_DIR, "node_modules/.bin"), dirname(process.execPath), "/usr/bin", "/bin"].join(":"),
    TMPDIR: machine.root,
    ANTHROPIC_API_KEY: "dummy",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_TELEMETRY: "1",
    DISABLE_AUTOUPDATER: "1",
  };
  const pausepoint = (args, more = {}) =>
    machine.start([process.execPath, join(installed, "bin/pausepoint.js"), ...args], { env: { ...env, ...more } });
  const attach = (args, more?) => pausepoint(["attach", name, ...args], more);

  /** Stores what a person's answer in /hooks would. Codex itself says what to store. */
  async function trustInCodex() {
    const { child } = machine.start(["codex", "app-server"], { env, input: null });
    const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
    send({ id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } });
    for await (const line of createInterface({ input: child.stdout })) {
      const { id, result } = JSON.parse(line);
      if (id === 1) send({ id: 2, method: "hooks/list", params: { cwds: [machine.work] } });
      if (id !== 2) continue;
      const [{ hooks, warnings, errors }] = result.data;
      if (warnings.length + errors.length > 0) throw new Error(`Codex dislikes the hooks: ${line}`);
      for (const { key, currentHash } of hooks)
        appendFileSync(codexConfig, `[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`);
      break;
    }
    child.stdin.end();
  }

  return {
    ...program,
    machine,
    operator,
    installed,
    codexConfig,
    settings: join(machine.home, program.settings),
    attach,
    async install(flags = [], { trusts = true, env: more = {} } = {}) {
      const { code, stderr } = await attach(["--yes", "--agent", operator.agent, ...flags], {
        ...operator.env,
        ...more,
      });
      if (code !== 0) throw new Error(stderr);
      if (name === "codex" && trusts) await trustInCodex();
    },
    /** Gives the program an MCP server called `files`, and puts the gateway before it. */
    async wrap(command, flags) {
      const [file, text] = program.mcpServer(command);
      appendFileSync(join(machine.home, file), text);
      const args = ["attach", "mcp", name, "--yes", "--agent", operator.agent, ...flags];
      const { code, stdout, stderr } = await pausepoint(args, operator.env);
      if (code !== 0) throw new Error(stdout + stderr);
    },
    /** How many lines the agent has written to that file. */
    lines(file) {
      const path = join(machine.work, file);
      return existsSync(path) ? readFileSync(path, "utf8").split("\n").length - 1 : 0;
    },
    /** The model makes one of these calls a turn. A function among them is called first. A function alone is a script. */
    async work(turns, { mayWrite = true } = {}) {
      let told = [];
      const model = await startMockModel(async (request) => {
        told = request.results;
        if (typeof turns === "function") return turns(request);
        const turn = turns[told.length];
        return [(typeof turn === "function" ? await turn(told) : turn) ?? []].flat();
      });
      const running = machine.start(program.line(model.url, mayWrite), {
        env: { ...env, ANTHROPIC_BASE_URL: model.url },
      });
      return { child: running.child, ended: running.then((end) => ({ ...end, told })).finally(model.close) };
    },
  };
}
