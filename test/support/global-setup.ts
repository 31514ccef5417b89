import { cliBundle } from "./cli";
import { embeddedTemplate } from "./embedded-template";
import { scratchFolder } from "./scratch";

/** Makes what the test processes share; they find it through the environment. Without this, each makes its own. */
export default async function setup(): Promise<void> {
  process.env.PAUSEPOINT_TEST_SHORT_LIVED = "1";
  scratchFolder();
  await cliBundle();
  await embeddedTemplate();
}
