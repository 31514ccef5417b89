import { createHash } from "node:crypto";

/** Shaped like the server's ids, but the same in every trial, so that results which hold one can be compared. */
export function stableId(...parts: (string | number)[]): string {
  const hex = createHash("sha256").update(JSON.stringify(parts)).digest("hex");
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*$/, "$1-$2-4$3-8$4-$5");
}
