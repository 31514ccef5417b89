import { cliBundle } from "./cli";
import { embeddedTemplate } from "./embedded-template";
import { scratchFolder } from "./scratch";

/** Makes what the test processes share; they find it through the environment. Without this, each makes its own. */
export default async function setup(): Promise<void> {
  scratchFolder();
  await cliBundle();
  await embeddedTemplate();
}
