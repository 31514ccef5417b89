import { installIfStale } from "./install.js";
import { runStages } from "./stages.js";
import { buildIfStale } from "./targets.js";

installIfStale();
await buildIfStale();
await runStages([
  // These tests measure outages against real deadlines, so nothing runs beside them.
  { vitest: 'vitest run --project "slow*"' },
  {
    browser: "tsx test/support/ensure-chromium.ts && playwright test --project slow",
    install: "bash scripts/check-install",
  },
]);
