import { installIfStale } from "./install.js";
import { runStages } from "./stages.js";
import { buildIfStale } from "./targets.js";

installIfStale();
await buildIfStale();
await runStages([
  // These tests hold outages to real deadlines, so they get a core each and nothing runs beside them.
  { vitest: "vitest run --project slow --maxWorkers 100% --passWithNoTests" },
  {
    embedded: "vitest run --project slow-embedded --passWithNoTests",
    newest: "node scripts/test-newest.js",
    pytest: "node scripts/python.js recent -m pytest sdk-python",
  },
  {
    browser: "tsx test/support/ensure-chromium.ts && playwright test --project slow",
    install: "bash scripts/check-install && tsx test/support/ensure-chromium.ts && playwright test --project demo",
  },
]);
