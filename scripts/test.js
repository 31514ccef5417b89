import { installIfStale } from "./install.js";
import { runStages } from "./stages.js";

const python = "node scripts/python.js oldest";

installIfStale();
await runStages([
  // The type checker reads files that the dashboard's build rewrites, so those two never run together.
  {
    lint: "npm run --silent lint",
    types: "npm run --silent typecheck",
    build: "node scripts/build.js sdk python attach server",
    ruff: `${python} -m ruff check && ${python} -m ruff format --check`,
    mypy: "cd sdk-python && node ../scripts/python.js oldest -m mypy",
  },
  {
    vitest: 'vitest run --project "!slow*"',
    browser: "node scripts/build.js && tsx test/support/ensure-chromium.ts && playwright test --project quick",
    pytest: `${python} -m pytest sdk-python`,
  },
]);
