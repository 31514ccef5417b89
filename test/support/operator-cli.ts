import { runCli } from "./cli";

/** Starts a command against a test's server. `ended` gives its exit code and what it printed on each stream. */
export async function begin({ url, token }, args: string[], env = {}) {
  const cli = await runCli(args, { PAUSEPOINT_URL: url, PAUSEPOINT_TOKEN: token, ...env });
  const printed = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    cli.child[name].on("data", (text) => {
      printed[name] += text;
    });
  }
  return { ...cli, ended: cli.exited.then((code) => ({ code, ...printed })) };
}

export async function pausepoint(server, ...args: string[]) {
  return (await begin(server, args)).ended;
}

export async function asJson(server, ...args: string[]) {
  const { code, stdout } = await pausepoint(server, ...args, "--json");
  return { code, json: JSON.parse(stdout) };
}
