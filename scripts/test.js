import { run, runSideBySide } from "./commands.js";
import { installIfStale } from "./install.js";
import { buildIfStale } from "./targets.js";

installIfStale();
run("biome", ["check", "--error-on-warnings", "."]);
run("tsc", ["-p", "tsconfig.json"]);
await buildIfStale();
run("tsx", ["test/support/ensure-chromium.ts"]);
// Each spends much of its time waiting on other processes.
await runSideBySide(["vitest", "run"], ["playwright", "test"]);
