import { run } from "./commands.js";
import { installIfStale } from "./install.js";
import { buildIfStale } from "./targets.js";

installIfStale();
run("biome", ["check", "--error-on-warnings", "."]);
run("tsc", ["-p", "tsconfig.json"]);
await buildIfStale();
run("vitest", ["run", "--project", "!slow"]);
run("tsx", ["test/support/ensure-chromium.ts"]);
run("playwright", ["test", "--project", "quick"]);
