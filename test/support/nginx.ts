import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "@/lib/package-root";
import { freePort } from "./scratch";
import { daemonFolder, findProgram, startDaemon } from "./system-programs";
import { waitFor } from "./wait";

/** Puts nginx, with the shipped configuration, before two replicas. With `preferFirst` the second is only a fallback. */
export async function startNginx(first: string, second: string, { preferFirst = false } = {}) {
  const port = await freePort();
  const folder = daemonFolder();
  const site = readFileSync(join(packageRoot, "deploy/nginx.conf"), "utf8")
    .replace("127.0.0.1:3002 ", `${new URL(second).host} ${preferFirst ? "backup " : ""}`)
    .replace("127.0.0.1:3001 ", `${new URL(first).host} `)
    .replace("listen 8080", `listen 127.0.0.1:${port}`);
  const tempPaths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((use) => `${use}_temp_path ${use};`);
  const config = `daemon off; pid nginx.pid; events {} http { access_log off; ${tempPaths.join(" ")}\n${site} }`;
  writeFileSync(join(folder, "nginx.conf"), config);
  const program = findProgram("nginx") ?? "nginx";
  const stop = startDaemon(folder, "TERM", [program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]);
  const url = `http://127.0.0.1:${port}`;
  await waitFor("nginx", () =>
    fetch(`${url}/readyz`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );
  return { url, stop };
}
