import { defineConfig } from "@playwright/test";
import { chromiumOptions } from "./test/support/chromium";
import { findProgram } from "./test/support/system-programs";

process.env.PAUSEPOINT_TEST_ECONOMIES = "1";
// The embedded database would take more processor time than the browser. The demo's and the first day's tests use it.
process.env.PAUSEPOINT_TEST_DATABASE ??= findProgram("initdb") ? "postgres" : "embedded";

/** `npm test` has time for these, and `npm run test:slow` runs the rest. */
const aboutStopping = "engine/{doubt,hold,pause-gets-through,story}.spec.ts";

/** These have a server of their own, so `npm run test:slow` runs them beside the rest. */
const onDemo = "demo/*.spec.ts";

export default defineConfig({
  testDir: "e2e",
  globalSetup: `./test/support/global-setup-${process.env.PAUSEPOINT_TEST_DATABASE}.ts`,
  forbidOnly: Boolean(process.env.CI),
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  reporter: "list",
  projects: [
    { name: "quick", testMatch: aboutStopping, outputDir: "test-results/quick" },
    { name: "slow", testIgnore: [aboutStopping, onDemo], outputDir: "test-results/slow" },
    { name: "demo", testMatch: onDemo, outputDir: "test-results/demo" },
  ],
  use: { launchOptions: chromiumOptions, screenshot: "only-on-failure" },
});
