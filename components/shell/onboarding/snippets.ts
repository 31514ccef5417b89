/** The names differ, because one SDK's worker cannot resume a run that the other's began. */
export const sampleAgents = { typescript: "hello", python: "hello-python" };

const nodeProgram = `import { appendFile } from "node:fs/promises";
import { asEffect, createWorker, defineAgent } from "pausepoint-sdk";

// An effect changes the world. A pause waits for it, and a resume does not repeat it.
const write = asEffect("write", (line) => appendFile("hello.log", \`line \${line}\\n\`));

const hello = defineAgent({
  name: "${sampleAgents.typescript}",
  async run(input, ctx) {
    for (let line = 1; line <= 120; line++) {
      await write(line);
      ctx.progress({ done: line, total: 120 });
      await ctx.sleep("rest", 1000);
    }
    return "finished";
  },
});

await createWorker({ agents: [hello] }).start();
console.log("Connected. Go back to the dashboard.");`;

export const pythonProgram = `import asyncio

from pausepoint import Worker, agent, effect


# An effect changes the world. A pause waits for it, and a resume does not repeat it.
@effect
async def write(line):
    with open("hello.log", "a") as log:
        log.write(f"line {line}\\n")


@agent("${sampleAgents.python}")
async def hello(input, ctx):
    total = input or 120
    for line in range(1, total + 1):
        await write(line)
        ctx.progress(done=line, total=total)
        await ctx.sleep(1)
    return "finished"


print("Go back to the dashboard. Ctrl-C stops this worker.")
asyncio.run(Worker([hello]).run())`;

function quoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

function settings(url: string, token: string): string {
  return `export PAUSEPOINT_URL=${quoted(url.replace(/\/$/, ""))}
export PAUSEPOINT_TOKEN=${quoted(token)}`;
}

/** For a POSIX shell. The SDK comes from this server, so the two always match. */
export function nodeSnippet(url: string, token: string): string {
  return `mkdir -p pausepoint-hello && cd pausepoint-hello
${settings(url, token)}
cat > agent.mjs <<'EOF'
${nodeProgram}
EOF
curl -fsSO -H "Authorization: Bearer $PAUSEPOINT_TOKEN" "$PAUSEPOINT_URL/api/v1/sdk.tgz" &&
  npm init -y > /dev/null && npm install ./sdk.tgz && node agent.mjs
`;
}

/** The same for Python. Debian's pip and Homebrew's refuse to install outside a virtual environment. */
export function pythonSnippet(url: string, token: string): string {
  return `mkdir -p pausepoint-hello && cd pausepoint-hello
${settings(url, token)}
cat > agent.py <<'EOF'
${pythonProgram}
EOF
curl -fsSO -H "Authorization: Bearer $PAUSEPOINT_TOKEN" "$PAUSEPOINT_URL/api/v1/python-sdk.tar.gz" &&
  python3 -m venv .venv && .venv/bin/pip install ./python-sdk.tar.gz && .venv/bin/python agent.py
`;
}

export interface Attachment {
  url: string;
  token: string;
  agent: string;
}

/**
 * The brackets make a shell read the whole paste before it starts, so a question is not answered by the next line. They
 * also keep the token out of its environment. There are no comments, because zsh would take those for commands.
 */
function inSubshell({ url, token }: Attachment, commands: string): string {
  return `(
set -e
${settings(url, token)}
${commands}
)
`;
}

/** Not a folder on the PATH, where this `pausepoint` could hide the full one and its `pause`. */
const FOLDER = ".local/share/pausepoint";
export const INSTALLED_COMMAND = `~/${FOLDER}/bin/pausepoint`;

/** Installs pausepoint-attach from this server, for this user alone, and runs `pausepoint attach`. */
export function attachSnippet(subcommand: "mcp" | "claude-code" | "codex", attachment: Attachment): string {
  return inSubshell(
    attachment,
    `unset PAUSEPOINT_PROJECT
folder="$HOME/${FOLDER}"
mkdir -p "$folder"
curl -fsS -o "$folder/attach.tgz" -H "Authorization: Bearer $PAUSEPOINT_TOKEN" \\
  "$PAUSEPOINT_URL/api/v1/attach.tgz"
npm install --global --prefix "$folder" --offline "$folder/attach.tgz"
"$folder/bin/pausepoint" attach ${subcommand} --agent ${quoted(attachment.agent)}`,
  );
}

export function curlSnippet(attachment: Attachment): string {
  const session = quoted(`{ "agent": ${JSON.stringify(attachment.agent)}, "key": "hello-`);
  return inSubshell(
    attachment,
    String.raw`send() {
  curl -fsS "$PAUSEPOINT_URL/api/v1$1" -d "$2" \
    -H "Authorization: Bearer $PAUSEPOINT_TOKEN" -H "Content-Type: application/json"
}
field() { printf %s "$answer" | grep -o "\"$1\":\"[^\"]*" | head -n 1 | cut -d '"' -f 4; }

answer=$(send /sessions ${session}"$$-$(date +%s)"'" }')
run=/sessions/$(field id)
line=1
while [ $line -le 120 ]; do
  answer=$(send $run/effects '{ "key": "line-'$line'", "name": "write", "waitMs": 30000 }')
  case $(field decision) in
    admitted) ;;
    held) echo "Paused."; continue ;;
    *) echo "Stopped: $answer"; break ;;
  esac
  if echo "line $line" >> hello.log; then outcome=succeeded; else outcome=failed; fi
  send $run/effects/$(field effectId)/end '{ "outcome": "'$outcome'" }' > /dev/null
  echo "Line $line: $outcome."
  line=$((line + 1))
  sleep 1
done
send $run/end '{}' > /dev/null`,
  );
}
