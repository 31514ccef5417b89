import { run } from "./commands.js";
import { installIfStale } from "./install.js";
import { buildIfStale } from "./targets.js";

installIfStale();
await buildIfStale();
run("vitest", ["run", "--project", "slow"]);
run("tsx", ["test/support/ensure-chromium.ts"]);
run("playwright", ["test", "--project", "slow"]);
