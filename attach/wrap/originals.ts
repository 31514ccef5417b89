/**
 * A private copy of each file as it was before its servers were wrapped. Unwrapping restores the settings without it,
 * but not how they were written: their order, their quotes, or the comments among a server's headers.
 */
import { createHash } from "node:crypto";
import { existsSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { configFolder, writePrivately } from "@/attach/credentials";

const digestOf = (text: string) => createHash("sha256").update(text).digest("hex");
const copyOf = (path: string) => join(configFolder(), "originals", digestOf(realpathSync(path)).slice(0, 16));

/** Gives nothing if anyone else has edited the file since: the copy would undo their edit too. */
export function originalOf(path: string, present: string): string | undefined {
  const copy = existsSync(copyOf(path)) ? readFileSync(copyOf(path), "utf8") : "";
  const heading = `${digestOf(present)}\n`;
  return copy.startsWith(heading) ? copy.slice(heading.length) : undefined;
}

/** The copy's first line identifies the text that is about to be written. */
export function keepOriginal(path: string, original: string | undefined, written: string): void {
  if (original === undefined || original === written) rmSync(copyOf(path), { force: true });
  else writePrivately(copyOf(path), `${digestOf(written)}\n${original}`);
}
