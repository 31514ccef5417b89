import type { Command } from "commander";
import { PausepointError } from "@/sdk/src/support/errors";

export interface ChangeOptions {
  yes?: boolean;
  dryRun?: boolean;
}

/** Adds the flags that `changeFile` obeys. */
export function withChangeOptions(command: Command): Command {
  return command
    .option("--yes", "make the change without asking. Without a terminal, nothing is changed unless you pass this")
    .option("--dry-run", "show the change, and do not make it");
}

/** Runs a command's work. A refusal, ours or the system's, is printed as one line, and the exit code is then 2. */
export async function reportingErrors(work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof PausepointError || (error instanceof Error && "syscall" in error))) throw error;
    console.error(`error: ${error.message}`);
    process.exitCode = 2;
  }
}
