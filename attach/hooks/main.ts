/** An agent waits for `pausepoint hook` before and after every tool, so it starts before any other command is loaded. */
export async function runHookIfAsked(): Promise<void> {
  const [command, ...args] = process.argv.slice(2);
  const wantsHelp = args.length === 0 || args.includes("--help") || args.includes("-h");
  if (command === "hook" && !wantsHelp) await (await import("./hook/run")).runHook(args);
}
