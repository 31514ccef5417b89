/** One replica of the chat's web server. It keeps nothing, so a balancer may send any request to any replica. */
import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { serve } from "@hono/node-server";
import { build } from "esbuild";
import { Hono } from "hono";
import type { Client } from "pausepoint/sdk";
import { resumeChat, startChat } from "pausepoint/sdk/ai";
import { AGENT } from "./agent.ts";

const HTML = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Help desk</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="/page.css">
<div id="root"></div>
<script type="module" src="/page.js"></script>
</html>`;

export async function bundlePage(): Promise<{ js: string; css: string }> {
  const { outputFiles } = await build({
    entryPoints: ["page.tsx", "page.css"].map((name) => fileURLToPath(new URL(name, import.meta.url))),
    bundle: true,
    format: "esm",
    jsx: "automatic",
    define: { "process.env.NODE_ENV": '"production"' },
    outdir: "page",
    write: false,
  });
  const textOf = (name: string) => outputFiles.find(({ path }) => path.endsWith(name))?.text ?? "";
  return { js: textOf("page.js"), css: textOf("page.css") };
}

export async function startWeb(client: Client, page: { js: string; css: string }, port = 0) {
  // There are no accounts here. A real application checks in both routes that the chat is the signed-in user's.
  const app = new Hono()
    .post("/api/chat", async ({ req }) => {
      const { id, messages } = await req.json().catch(() => ({}));
      return startChat(client, AGENT, { conversation: id, messages, ifHeld: "refuse" });
    })
    .get("/api/chat/:id/stream", ({ req }) =>
      resumeChat(client, { conversation: req.param("id"), headers: req.raw.headers }),
    )
    .get("/", (c) => c.html(HTML))
    .get("/page.js", (c) => c.body(page.js, 200, { "content-type": "text/javascript" }))
    .get("/page.css", (c) => c.body(page.css, 200, { "content-type": "text/css" }));

  const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port, overrideGlobalObjects: false }) as Server;
  await once(server, "listening");
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, server };
}
