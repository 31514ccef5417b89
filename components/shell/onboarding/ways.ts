/** The ways to connect an agent, and what the page says about each. */
import {
  type Attachment,
  attachSnippet,
  curlSnippet,
  INSTALLED_COMMAND,
  nodeSnippet,
  pythonSnippet,
  sampleAgents,
} from "./snippets";

export interface Way {
  /** Its name in the address. For an attached way, this is also its sessions' `via`. */
  id: string;
  label: string;
  /** What it is for. */
  suits: string;
  /** What a pause means for it. */
  pause: string;
}

export interface WorkerWay extends Way {
  sampleAgent: string;
  snippet(url: string, token: string): string;
  snippetDoes: string;
}

export interface AttachedWay extends Way {
  usualAgent: string;
  snippet(attachment: Attachment): string;
  snippetDoes: string;
  /** What makes the first call, once the snippet has run. */
  next: string;
  /** Commands to keep, each with its purpose. */
  later: { label: string; command: string }[];
}

const STOPS_THE_AGENT =
  "A pause stops the agent itself and saves its state, and a resume carries on with nothing lost or repeated.";
const STARTS_A_SAMPLE = "starts a small agent that writes one line to a file each second";

export const usualWay: WorkerWay = {
  id: "worker",
  label: "TypeScript SDK",
  suits: "Your own code",
  pause: STOPS_THE_AGENT,
  sampleAgent: sampleAgents.typescript,
  snippet: nodeSnippet,
  snippetDoes: `It needs Node 20.19 or later, and ${STARTS_A_SAMPLE}.`,
};

export const workerWays: WorkerWay[] = [
  usualWay,
  {
    id: "python",
    label: "Python SDK",
    suits: "Your own code",
    pause: STOPS_THE_AGENT,
    sampleAgent: sampleAgents.python,
    snippet: pythonSnippet,
    snippetDoes: `It needs Python 3.10 or later, and on Debian or Ubuntu the package python3-venv. It makes a virtual environment, and ${STARTS_A_SAMPLE}.`,
  },
];

const INSTALLS = "It needs Node 20.19 or later, and installs a small command in your home folder.";
const undo = (words: string) => ({ label: "To undo it", command: `${INSTALLED_COMMAND} attach ${words} --undo` });

function hooksWay(id: "claude-code" | "codex", label: string, next: string): AttachedWay {
  return {
    id,
    label,
    suits: "Through its hooks",
    pause: `A pause lets the tool that is running finish, and makes the next one wait unless it only reads. ${label} stays open, and nothing of it is saved.`,
    usualAgent: id,
    snippet: (attachment) => attachSnippet(id, attachment),
    snippetDoes: `${INSTALLS} That shows the hooks that it would add to your ${label} settings, and asks first.`,
    next,
    later: [{ label: "To prove that the hook blocks", command: `${INSTALLED_COMMAND} attach ${id} --check` }, undo(id)],
  };
}

export const attachedWays: AttachedWay[] = [
  {
    id: "mcp",
    label: "MCP gateway",
    suits: "Any MCP client",
    pause:
      "A pause lets the MCP calls under way finish, and answers new ones with “paused”. That includes reads, unless you attach with --trust-hints or name them with --read-only. The client keeps running, and so do its built-in tools.",
    usualAgent: "mcp-client",
    snippet: (attachment) => attachSnippet("mcp", attachment),
    snippetDoes: `${INSTALLS} That finds the MCP servers of Claude Desktop, Claude Code, Cursor, VS Code, Gemini CLI and Codex, shows how it would change each file, and asks first.`,
    next: "Restart the client, and ask it to use one of its MCP tools.",
    later: [undo("mcp")],
  },
  hooksWay("claude-code", "Claude Code", "Start Claude Code, and ask it to run a command."),
  hooksWay(
    "codex",
    "Codex",
    "Start Codex, and trust the new hooks under /hooks: it silently skips them until you do. Then ask it to run a command.",
  ),
  {
    id: "api",
    label: "HTTP",
    suits: "Scripts, with curl",
    pause:
      "A pause waits for the write that the script was allowed, and holds its next request. Whatever it does without asking goes on.",
    usualAgent: "shell-script",
    snippet: curlSnippet,
    snippetDoes: "It needs only curl. For two minutes it writes a line to hello.log each second, and asks before each.",
    next: "The script makes its first call at once.",
    later: [],
  },
];
