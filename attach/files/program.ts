import { realpathSync } from "node:fs";
import { PausepointError } from "@/sdk/src/support/errors";

/** The words that start this very program from any folder, with no PATH: Node.js, then the script. */
export function thisProgram(): [node: string, script: string] {
  const script = realpathSync(process.argv[1] ?? "");
  if (/[\\/]_npx[\\/]/.test(script)) {
    throw new PausepointError(
      "invalid_argument",
      "This copy of pausepoint is in npx's cache, which may be emptied. Install it, and run the installed one.",
    );
  }
  return [process.execPath, script];
}

/** A command of this very program, for the user to paste. The light package is not on the PATH. */
export function commandToPaste(...args: string[]): string {
  return shellCommand([process.execPath, process.argv[1] ?? "", ...args]);
}

/** Joins words into a command for a POSIX shell, in which each stays one word of plain text. */
export function shellCommand(words: string[]): string {
  return words.map((word) => (/^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}
