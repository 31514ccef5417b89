import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A new folder that is removed when this process exits. */
export function folderUntilExit(parent: string, prefix: string): string {
  mkdirSync(parent, { recursive: true });
  const folder = mkdtempSync(join(parent, prefix));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** A new, empty folder that is removed when the test run ends. */
export function scratchFolder(): string {
  process.env.PAUSEPOINT_TEST_SCRATCH ??= folderUntilExit(tmpdir(), "pausepoint-test-");
  return mkdtempSync(join(process.env.PAUSEPOINT_TEST_SCRATCH, "t-"));
}

/** For programs that cannot be told to take port 0. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
