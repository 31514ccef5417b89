import type { DiskTrouble } from "@/lib/contract/shared/answers";

export function describeDisk({ state, freeBytes }: DiskTrouble): string {
  const left = `${Math.floor(freeBytes / 2 ** 20).toLocaleString("en-US")} MiB free`;
  return state === "full"
    ? `The database's disk is full (${left}). Agents wait, and commands may be refused. Free some space, and work goes on by itself.`
    : `The database's disk is running low (${left}). Free some space: when it is full, agents wait and commands may be refused.`;
}
