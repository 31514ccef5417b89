import { run } from "./commands.js";
import { installIfStale } from "./install.js";
import { buildIfStale } from "./targets.js";

installIfStale();
await buildIfStale();
run("tsx", ["bench/main.ts", ...process.argv.slice(2)]);
