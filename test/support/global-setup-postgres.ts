import { cliBundle } from "./cli";
import { postgresServer } from "./postgres";
import { scratchFolder } from "./scratch";

export default async function setup(): Promise<void> {
  scratchFolder();
  await cliBundle();
  await postgresServer();
}
