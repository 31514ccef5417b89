#!/usr/bin/env node
/**
 * Where `pausepoint` starts, in both packages. An agent waits for the hook before and after every tool, so the hook is
 * built into this file, and nothing else is loaded for it.
 */

/** The path of the other commands' bundle, which the build fills in. */
declare const OTHER_COMMANDS: string;

const [command, ...args] = process.argv.slice(2);
const wantsHelp = args.length === 0 || args.includes("--help") || args.includes("-h");
if (command === "hook" && !wantsHelp) void import("./hooks/hook/run").then(({ runHook }) => runHook(args));
else void import(OTHER_COMMANDS);

export {};
