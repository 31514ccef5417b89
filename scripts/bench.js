import { run } from "./commands.js";
import { installIfStale } from "./install.js";
import { buildIfStale } from "./targets.js";

installIfStale();
const args = process.argv.slice(2);
const names = args.filter((arg, at) => !arg.startsWith("-") && args[at - 1] !== "--database");
const needsDashboard =
  !args.includes("--quick") || names.length === 0 || names.some((name) => ["console", "timeline"].includes(name));
await buildIfStale(needsDashboard ? [] : ["server"]);
run("tsx", ["bench/main.ts", ...args]);
