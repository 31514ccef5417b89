import { spawn } from "node:child_process";
import { root } from "./commands.js";
import { installIfStale } from "./install.js";
import { stopWithNpm } from "./stop-with-npm.js";

stopWithNpm();
installIfStale();
// Next reloads pages in place; tsx restarts the server when a file that the server imports changes.
const args = ["watch", "--clear-screen=false", "server/cli/main.ts", "serve", "--dashboard", "development"];
const watcher = spawn("tsx", args, { cwd: root, stdio: "inherit", shell: process.platform === "win32" });
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => watcher.kill(signal));
watcher.on("exit", (code) => process.exit(code ?? 1));
