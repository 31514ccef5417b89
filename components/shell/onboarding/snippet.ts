export const SAMPLE_AGENT = "hello";

const agent = `import { appendFile } from "node:fs/promises";
import { createWorker, defineAgent } from "pausepoint-sdk";

const hello = defineAgent({
  name: "${SAMPLE_AGENT}",
  init: () => ({ line: 1 }),
  async step({ line }, ctx) {
    if (line > 120) return ctx.done("finished");
    await ctx.effect("write", () => appendFile("hello.log", \`line \${line}\\n\`));
    ctx.progress({ done: line, total: 120 });
    await ctx.sleep("rest", 1000);
    return { line: line + 1 };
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
