import { Command, InvalidArgumentError, Option } from "commander";
import pLimit from "p-limit";
import { findProgram } from "@/test/support/system-programs";
import { type OptionalPart, optionalParts, type Scenario, scenarios } from "./scenarios";
import { createSuite } from "./suite";

function positive(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number above 0.");
  return Number(text);
}

const program = new Command("npm run conformance --")
  .description("Checks that a worker keeps to the workers' protocol. Exits with 1 if it fails a scenario.")
  .usage("[options] -- COMMAND…")
  .argument("<command...>", "starts the worker that conformance/README.md describes")
  .option("--only <names...>", "play only these scenarios")
  .addOption(new Option("--without <parts...>", "skip the scenarios that need these").choices(optionalParts))
  .option("--jobs <number>", "how many scenarios to play at once", positive, 6)
  .option("--timeout <seconds>", "how long one step may wait", positive, 30)
  .parse();

const options = program.opts<{ only?: string[]; without?: OptionalPart[]; jobs: number; timeout: number }>();
const names = scenarios.map(({ name }) => name);
const unknown = options.only?.find((name) => !names.includes(name));
if (unknown) program.error(`error: no scenario is named "${unknown}". They are:\n  ${names.join("\n  ")}`);

// npm runs its scripts in the package's root, and says here where it was called from.
const worker = { argv: program.args, cwd: process.env.INIT_CWD };
const suite = createSuite({
  database: findProgram("initdb") ? "postgres" : "embedded",
  timeoutMs: options.timeout * 1000,
});
const tally = { passed: 0, failed: 0, skipped: 0 };

async function playAndReport(scenario: Scenario): Promise<void> {
  const missing = scenario.needs.find((part) => options.without?.includes(part));
  const failure = missing ? undefined : await suite.play(scenario, { worker });
  const outcome = missing ? "skipped" : failure ? "failed" : "passed";
  tally[outcome]++;
  console.log(`${(failure ? "FAILED" : outcome).padEnd(8)}${scenario.name}${missing ? ` (needs ${missing})` : ""}`);
  if (failure) console.log(`${scenario.about}\n${failure}`.replace(/^/gm, " ".repeat(8)));
}

// Through `exit`, so that the temporary folders are removed.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));

const chosen = scenarios.filter(({ name }) => options.only?.includes(name) ?? true);
await pLimit(options.jobs).map(chosen, playAndReport);
await suite.close();
console.log(`\n${tally.passed} passed, ${tally.failed} failed, ${tally.skipped} skipped`);
process.exit(tally.failed > 0 ? 1 : 0);
