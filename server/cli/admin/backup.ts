import { Command } from "commander";

export const backupCommand = new Command("backup")
  .helpGroup("Commands for admins:")
  .description("write the whole database to a file; stop the server first if the database is the embedded one")
  .argument("<file>", "a file that does not exist yet")
  .action(async (file: string) => (await import("./backup-actions")).backUp(file));

export const restoreCommand = new Command("restore")
  .helpGroup("Commands for admins:")
  .description("fill an empty database or a new data folder from a backup")
  .argument("<file>", "a file that `pausepoint backup` wrote")
  .option("--check", "only check that the file is complete and that this version can restore it")
  .action(async (file: string, { check }: { check?: true }) => {
    const { checkOnly, restore } = await import("./backup-actions");
    await (check ? checkOnly(file) : restore(file));
  });
