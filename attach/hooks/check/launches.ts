/** How to run each program once, with the user's own settings, against the mock model. */
import { shellCommand } from "@/attach/files/program";
import type { ProgramName } from "@/attach/hooks/programs/names";
import type { ModelCall } from "./mock-model";

export interface Launch {
  command: string;
  args(modelUrl: string, folder: string): string[];
  env(modelUrl: string): Record<string, string>;
  /** The model's call that creates a file. */
  write(path: string): ModelCall;
  /** Why the program may have skipped the hook. */
  skipAdvice: string;
}

const PROMPT = "This is a check of Pausepoint's hook. Use no tool, and answer OK.";
/** No provider has this model, so the check costs nothing even where managed settings send it to a real one. */
const MODEL = "pausepoint-check";
const noProxy = { NO_PROXY: "127.0.0.1", no_proxy: "127.0.0.1" };

function claudeEnv(modelUrl: string): Record<string, string> {
  const otherProviders = ["BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "ANTHROPIC_AWS"];
  return {
    ...noProxy,
    ...Object.fromEntries(otherProviders.map((provider) => [`CLAUDE_CODE_USE_${provider}`, ""])),
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: "none",
    ANTHROPIC_AUTH_TOKEN: "none",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_ENABLE_TELEMETRY: "",
    DISABLE_TELEMETRY: "1",
    DISABLE_AUTOUPDATER: "1",
  };
}

export const launches: Record<ProgramName, Launch> = {
  "claude-code": {
    command: "claude",
    args: (modelUrl, folder) => [
      ...["--print", PROMPT, "--model", MODEL, "--output-format", "stream-json", "--verbose"],
      ...["--no-session-persistence", "--strict-mcp-config", "--permission-mode", "acceptEdits", "--add-dir", folder],
      // The `env` in the user's settings outranks the process's.
      ...["--settings", JSON.stringify({ env: claudeEnv(modelUrl) })],
    ],
    env: claudeEnv,
    write: (path) => ({ name: "Write", input: { file_path: path, content: "check\n" } }),
    skipAdvice:
      "If it is installed, see whether any settings have disableAllHooks or allowManagedHooksOnly, whether --read-only names Write, and whether Claude Code is up to date.",
  },
  codex: {
    command: "codex",
    args: (modelUrl, folder) => [
      ...["exec", "--skip-git-repo-check", "--ephemeral", "--model", MODEL],
      ...["--sandbox", "workspace-write", "--add-dir", folder],
      ...[
        `model_provider="${MODEL}"`,
        `model_providers.${MODEL}={name="${MODEL}",base_url="${modelUrl}/v1",wire_api="responses"}`,
        "analytics.enabled=false",
        "check_for_update_on_startup=false",
        'otel={exporter="none",trace_exporter="none",metrics_exporter="none"}',
      ].flatMap((setting) => ["--config", setting]),
      PROMPT,
    ],
    env: () => noProxy,
    write: (path) => ({ name: "exec_command", input: { cmd: `echo check > ${shellCommand([path])}`, login: false } }),
    skipAdvice:
      "Codex skips a hook that you have not trusted: start codex, type /hooks, and trust each of Pausepoint's. A project's hooks also need the project to be trusted, and config.toml must not turn the feature `hooks` off.",
  },
};
