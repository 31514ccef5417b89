import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { waitForPostgres } from "./postgres";
import { freePort } from "./scratch";
import { daemonFolder, findProgram, startDaemon } from "./system-programs";

/** Puts PgBouncer, in transaction mode, in front of a database. Gives the address to use instead. */
export async function startPgBouncer(databaseUrl: string): Promise<{ url: string; stop(): void }> {
  const url = new URL(databaseUrl);
  const port = await freePort();
  const folder = daemonFolder();
  const config = `[databases]
* = host=${url.hostname} port=${url.port} user=${url.username}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
`;
  writeFileSync(join(folder, "pgbouncer.ini"), config);
  const stop = startDaemon(folder, "TERM", [findProgram("pgbouncer") ?? "pgbouncer", "pgbouncer.ini"]);
  url.port = String(port);
  await waitForPostgres(url.href);
  return { url: url.href, stop };
}
