import { spawn } from "node:child_process";
import { once } from "node:events";
import { fail, root, SKIPPED } from "./commands.js";

/**
 * @param {string} name
 * @param {string} command A line for the shell.
 * @param {boolean} printsAtOnce Otherwise its output is kept in `output`, so that two stages do not mix their lines.
 */
async function runStage(name, command, printsAtOnce) {
  const startedAt = performance.now();
  const child = spawn(command, {
    cwd: root,
    shell: true,
    stdio: printsAtOnce ? "inherit" : ["ignore", "pipe", "pipe"],
  });
  /** @type {Buffer[]} */
  const output = [];
  for (const stream of [child.stdout, child.stderr]) stream?.on("data", (bytes) => output.push(bytes));
  const [code] = await once(child, "close");
  const verdict = { 0: "passed", [SKIPPED]: "SKIPPED" }[code] ?? "FAILED";
  return { name, verdict, seconds: Math.round((performance.now() - startedAt) / 1000), output };
}

/**
 * Runs the groups one after another, and the stages of each group side by side. It stops after the first group that
 * has a failure. Names on the command line choose among the stages.
 * @param {Record<string, string>[]} groups Each gives its stages' commands by name.
 */
export async function runStages(groups) {
  const chosen = process.argv.slice(2);
  const names = groups.flatMap(Object.keys);
  const unknown = chosen.find((name) => !names.includes(name));
  if (unknown) fail(`There is no stage "${unknown}". Choose from ${names.join(", ")}.`);

  const outcomes = [];
  const hasFailed = () => outcomes.some(({ verdict }) => verdict === "FAILED");
  for (const group of groups) {
    const stages = Object.entries(group).filter(([name]) => chosen.length === 0 || chosen.includes(name));
    const running = stages.map(([name, command], place) => runStage(name, command, place === 0));
    for (const [place, [name]] of stages.entries()) {
      console.log(`\n== ${name}`);
      const outcome = await running[place];
      process.stdout.write(Buffer.concat(outcome.output));
      outcomes.push(outcome);
    }
    if (hasFailed()) break;
  }

  console.log();
  for (const { name, verdict, seconds } of outcomes) {
    console.log(`${name}: ${verdict} in ${seconds} s`);
  }
  if (hasFailed()) process.exitCode = 1;
}
