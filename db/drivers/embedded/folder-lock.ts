import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, realpath, rm, symlink } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import lockfile from "proper-lockfile";
import { errorCode } from "@/db/errors";
import { StartError } from "@/lib/start-error";

const socketName = "owner.sock";
const maxSocketPathBytes = 100;

/**
 * Claims the data folder for this process, and gives the function that gives it up.
 *
 * The owner of a folder listens on a socket inside it. The kernel keeps that socket open for exactly as long as the
 * process lives, so a frozen owner keeps the folder and a crashed one frees it at once. A lock that expires after a
 * time can do neither, and a process id in a file means nothing in another container.
 */
export async function lockFolder(folder: string): Promise<() => Promise<void>> {
  // Two processes that both find a dead owner's socket must not both replace it.
  const endTakeover = await lockfile.lock(folder, {
    lockfilePath: join(folder, "takeover.lock"),
    stale: 5000,
    retries: { retries: 100, minTimeout: 100, maxTimeout: 100 },
  });
  try {
    return await withSocketAddress(await realpath(folder), async (address) => {
      if (await isAnswering(address)) {
        throw new StartError(
          `The data folder ${folder} is in use by another Pausepoint. Stop that one, or set PAUSEPOINT_DATA_DIR to another folder.`,
        );
      }
      await rm(join(folder, socketName), { force: true });
      const owner = createServer((visitor) => visitor.destroy()).unref();
      await once(owner.listen(address), "listening");
      return () => new Promise<void>((resolve) => owner.close(() => resolve()));
    });
  } finally {
    await endTakeover();
  }
}

async function isAnswering(address: string): Promise<boolean> {
  const socket = connect(address);
  try {
    await once(socket, "connect");
    return true;
  } catch (error) {
    // Any other failure, such as a frozen owner's full backlog, is no proof that the owner is gone.
    return !["ENOENT", "ECONNREFUSED", "ENOTSOCK"].includes(errorCode(error));
  } finally {
    socket.destroy();
  }
}

async function withSocketAddress<T>(folder: string, use: (address: string) => Promise<T>): Promise<T> {
  if (process.platform === "win32") {
    return use(`\\\\.\\pipe\\pausepoint-${createHash("sha256").update(folder).digest("hex")}`);
  }
  const address = join(folder, socketName);
  if (Buffer.byteLength(address) <= maxSocketPathBytes) return use(address);

  // The system would silently truncate a longer socket path, so the folder is reached through a short symbolic link.
  const shortcuts = await mkdtemp(join(tmpdir(), "pp-"));
  try {
    await symlink(folder, join(shortcuts, "d"));
    return await use(join(shortcuts, "d", socketName));
  } finally {
    await rm(shortcuts, { recursive: true });
  }
}
