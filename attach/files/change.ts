import { createInterface } from "node:readline/promises";
import { PausepointError } from "@/sdk/src/support/errors";
import { describeChange, harmless } from "./diff";
import type { ChangeOptions } from "./options";
import { readTextFile, type TextFile, UnreadableFile, writeTextFile } from "./text-file";

/** `shown` is a dry run. `declined` also sets the exit code to 1. */
export type ChangeOutcome = "unchanged" | "shown" | "declined" | "written";

export interface Change {
  path: string;
  /** Gives the new text. It gets `undefined` if there is no file, and may return that to leave it so. */
  edit(text: string | undefined, hasByteOrderMark: boolean): string | undefined;
  /** Printed between the diff and the question. */
  notes?(): string[];
  /** Runs once the user has agreed, to save whatever the new text refers to. */
  beforeWrite?(): void;
}

/** Shows a change to a user's file, asks, and makes it. */
export async function changeFile(change: Change, { yes, dryRun }: ChangeOptions): Promise<ChangeOutcome> {
  const { path } = change;
  const before = naming(path, () => readTextFile(path));
  const text = naming(path, () => change.edit(before?.text, Boolean(before?.byteOrderMark)));
  const isChanged = text !== undefined && text !== before?.text;
  if (isChanged) console.log(describeChange(path, before?.text, text));
  for (const note of change.notes?.() ?? []) console.log(harmless(note));
  if (!isChanged) return "unchanged";
  if (dryRun) {
    console.log("Nothing was changed, because of --dry-run.");
    return "shown";
  }
  if (!yes && !(await agrees())) {
    console.error(`Nothing was changed.${process.stdin.isTTY ? "" : " Pass --yes to make this change."}`);
    process.exitCode = 1;
    return "declined";
  }
  requireUnchanged(path, before);
  change.beforeWrite?.();
  writeTextFile(path, { text, byteOrderMark: before?.byteOrderMark ?? "" });
  return "written";
}

/** Runs something that reads a file, and turns an `UnreadableFile` into an error that names it. */
export function naming<Result>(path: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
    throw new PausepointError(
      "invalid_argument",
      harmless(`Cannot use ${path}: ${error.message}. It was not changed.`),
    );
  }
}

/** A running client rewrites its own file, and may have done so while the user read the diff. */
function requireUnchanged(path: string, before: TextFile | undefined): void {
  if (naming(path, () => readTextFile(path))?.text === before?.text) return;
  throw new PausepointError("conflict", `Another program changed ${path} meanwhile. Run this command again.`);
}

async function agrees(): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl-C and Ctrl-D close the prompt without an answer.
  const closed = new Promise<string>((resolve) => terminal.once("close", () => resolve("")));
  const answer = await Promise.race([terminal.question("Make this change? [y/N] ").catch(() => ""), closed]);
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}
