import { defineConfig } from "@playwright/test";
import { chromiumOptions } from "./test/support/chromium";

export default defineConfig({
  testDir: "e2e",
  globalSetup: "./test/support/global-setup.ts",
  forbidOnly: Boolean(process.env.CI),
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  reporter: "list",
  use: { launchOptions: chromiumOptions, screenshot: "only-on-failure" },
});
