import { run } from "./commands.js";
import { installIfStale } from "./install.js";
import { buildIfStale } from "./targets.js";

installIfStale();
await buildIfStale(process.argv.includes("--quick") ? ["server"] : []);
run("tsx", ["bench/main.ts", ...process.argv.slice(2)]);
