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
export function snippetFor(url: string, token: string): string {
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
