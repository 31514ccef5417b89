import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "./scratch";

const inOwnNamespace = ["--map-root-user", "--mount", "sh", "-c"];
const MEBIBYTE = 1024 * 1024;

export function canMountSmallDisk(): boolean {
  const trial = `mount -t tmpfs tmpfs "$0" && command -v nsenter`;
  if (spawnSync("unshare", [...inOwnNamespace, trial, scratchFolder()]).status === 0) return true;
  console.warn("This system does not permit a private tmpfs, so the tests of a full disk are skipped.");
  return false;
}

/** A tmpfs in a mount namespace of its own, which goes when it is closed or this process ends. */
export async function mountSmallDisk(sizeMiB: number) {
  const folder = scratchFolder();
  const script = `mount -t tmpfs -o size=${sizeMiB}m tmpfs "$0" && echo && read _`;
  const keeper = spawn("unshare", [...inOwnNamespace, script, folder], { stdio: ["pipe", "pipe", "inherit"] });
  await once(keeper.stdout, "data");
  const fromOutside = `/proc/${keeper.pid}/root${folder}`;
  const filler = join(fromOutside, "filler");
  const entering = [`--target=${keeper.pid}`, "--user", "--mount", "--preserve-credentials"];
  return {
    /** Where a program that runs `under` sees it. */
    folder,
    under: ["nsenter", ...entering],
    /** Where this process sees it. */
    fromOutside,
    /** Takes all of the free space but this much. */
    fillLeaving(freeMiB: number) {
      const { bavail, bsize } = statfsSync(fromOutside);
      try {
        writeFileSync(filler, Buffer.alloc(Math.max(0, bavail * bsize - freeMiB * MEBIBYTE)), { flag: "a" });
      } catch (error) {
        // Another writer took some of it meanwhile.
        if ((error as NodeJS.ErrnoException).code !== "ENOSPC") throw error;
      }
    },
    free: () => rmSync(filler, { force: true }),
    grow: (toMiB: number) =>
      void execFileSync("nsenter", [...entering, "mount", "-o", `remount,size=${toMiB}m`, folder]),
    close: () => void keeper.stdin.end(),
  };
}
