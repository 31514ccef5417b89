// `node scripts/python.js oldest` prints the interpreter of that environment, and sets it up first if need be. With more
// arguments it runs the interpreter on them. Where there can be no environment it exits as a skipped check does,
// and under CI it fails.
import { spawnSync } from "node:child_process";
import { fail, SKIPPED } from "./commands.js";
import { installIfStale } from "./install.js";

installIfStale();
const { environments, pythonOf } = await import("./python-environments.js");

const [name, ...args] = process.argv.slice(2);
if (!Object.hasOwn(environments, name)) fail(`Name an environment: ${Object.keys(environments).join(" or ")}.`);

const python = await pythonOf(name).catch((error) => fail(error.message));
if (!python) process.exitCode = SKIPPED;
else if (args.length === 0) console.log(python);
else process.exitCode = spawnSync(python, args, { stdio: "inherit" }).status ?? 1;
