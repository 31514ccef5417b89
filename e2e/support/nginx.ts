import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { daemonFolder, findProgram, startDaemon } from "@/test/support/system-programs";
import { waitFor } from "@/test/support/wait";

/** A proxy with nginx's defaults: it buffers, and passes on neither Host nor any forwarding header. */
export async function startNginx(port: number, target: string): Promise<() => void> {
  const folder = daemonFolder();
  const tempPaths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  const config = `daemon off;
pid nginx.pid;
events {}
http {
  access_log off;
  ${tempPaths.join("\n  ")}
  server {
    listen 127.0.0.1:${port};
    location / { proxy_pass ${target}; }
  }
}
`;
  writeFileSync(join(folder, "nginx.conf"), config);
  const nginx = findProgram("nginx") ?? "nginx";
  const stop = startDaemon(folder, "TERM", [nginx, "-p", folder, "-e", "stderr", "-c", "nginx.conf"]);
  await waitFor("nginx to listen", () =>
    fetch(`http://127.0.0.1:${port}/healthz`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );
  return stop;
}
