import { run } from "./commands.js";
import { installIfStale } from "./install.js";

installIfStale();
run("tsx", ["chaos/main.ts", ...process.argv.slice(2)]);
