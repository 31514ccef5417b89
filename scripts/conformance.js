import { run } from "./commands.js";
import { installIfStale } from "./install.js";

installIfStale();
run("tsx", ["conformance/main.ts", ...process.argv.slice(2)]);
