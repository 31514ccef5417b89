import { statfsSync } from "node:fs";
import type { Disk } from "@/db/database";

export const MEBIBYTE = 1024 * 1024;

/**
 * With less free space than this, the disk counts as full and ordinary writes stop. It leaves room for the write-ahead
 * log, which grows by 16 MiB at a time, and for a large transaction. `db/reserve.ts` says what may still be written.
 */
export const RESERVE_BYTES = 64 * MEBIBYTE;
const LOW_BYTES = 512 * MEBIBYTE;

export function readDisk(folder: string, lowBytes = LOW_BYTES): Disk {
  const { bavail, bsize, blocks } = statfsSync(folder);
  const freeBytes = bavail * bsize;
  // Some network and virtual file systems report no size at all.
  const isBelow = (bytes: number) => blocks > 0 && freeBytes < bytes;
  return { freeBytes, state: isBelow(RESERVE_BYTES) ? "full" : isBelow(lowBytes) ? "low" : "ok" };
}

export function describeFullDisk(folder: string, { freeBytes }: Disk, neededBytes = RESERVE_BYTES): string {
  const free = Math.floor(freeBytes / MEBIBYTE);
  return `The disk that holds ${folder} is full: ${free} MiB are free, and the embedded database needs ${neededBytes / MEBIBYTE}. Free some space.`;
}
