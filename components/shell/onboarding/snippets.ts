export const SAMPLE_AGENT = "hello";

const agent = `import { appendFile } from "node:fs/promises";
import { asEffect, createWorker, defineAgent } from "pausepoint-sdk";

// An effect changes the world. A pause waits for it, and a resume does not repeat it.
const write = asEffect("write", (line) => appendFile("hello.log", \`line \${line}\\n\`));

const hello = defineAgent({
  name: "${SAMPLE_AGENT}",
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

function quoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** For a POSIX shell. The SDK comes from this server, so the two always match. */
export function workerSnippet(url: string, token: string): string {
  return `mkdir -p pausepoint-hello && cd pausepoint-hello
export PAUSEPOINT_URL=${quoted(url.replace(/\/$/, ""))}
export PAUSEPOINT_TOKEN=${quoted(token)}
cat > agent.mjs <<'EOF'
${agent}
EOF
curl -fsSO -H "Authorization: Bearer $PAUSEPOINT_TOKEN" "$PAUSEPOINT_URL/api/v1/sdk.tgz" &&
  npm init -y > /dev/null && npm install ./sdk.tgz && node agent.mjs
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
export PAUSEPOINT_URL=${quoted(url.replace(/\/$/, ""))}
export PAUSEPOINT_TOKEN=${quoted(token)}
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
