import { run } from "./commands.js";
import { installIfStale } from "./install.js";
import { buildIfStale } from "./targets.js";

installIfStale();
await buildIfStale();
run("vitest", ["run", "--project", "slow", ...process.argv.slice(2)]);
