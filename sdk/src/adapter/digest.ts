import { createHash } from "node:crypto";

export function digest(value: unknown): string {
  return createHash("sha256")
    .update(JSON.stringify([value]))
    .digest("hex")
    .slice(0, 20);
}
