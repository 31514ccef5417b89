import { existsSync } from "node:fs";
import { chromium } from "@playwright/test";
import { run } from "@/scripts/commands.js";
import { findChromium } from "./chromium";

if (!findChromium() && !existsSync(chromium.executablePath())) {
  console.error("No Chromium is on PATH or in CHROMIUM_PATH, so Playwright will download its own.");
  run("playwright", ["install", "chromium"]);
}
