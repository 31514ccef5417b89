import { randomInt } from "node:crypto";
import { Argument, Command, InvalidArgumentError } from "commander";
import { type Breaches, findBreaches } from "./check";
import { plans } from "./plans";
import { formatReport, keepEvidence } from "./report";
import { type Plan, runChaos } from "./run";
import { buildSabotaged, type Sabotage, sabotages } from "./sabotage";

const PROGRESS_EVERY = 100;
const PROOF_ROUNDS = 4;

function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

const program = new Command("npm run chaos --")
  .description("Runs Pausepoint under faults and checks its guarantees. Exits with 1 if one is broken.")
  .addArgument(
    new Argument("[kind]", "prove: take safeguards out, and exit with 1 unless the checker objects")
      .choices(["long", "short", "prove"])
      .default("long"),
  )
  .option("--seed <text>", "decides the faults and the operators' choices", String(randomInt(1e9)))
  .option("--faults <number>", "at least this many", wholeNumber)
  .option("--pauses <number>", "at least this many run pauses", wholeNumber)
  .parse();

const kind: "long" | "short" | "prove" = program.processedArgs[0];
const options = program.opts<{ seed: string; faults?: number; pauses?: number }>();
const isClean = (breaches: Breaches) => Object.values(breaches).every((found) => found.length === 0);

async function runAndReport(plan: Plan): Promise<Breaches> {
  const startedAt = performance.now();
  const seconds = () => Math.round((performance.now() - startedAt) / 1000);
  console.log(`Seed ${plan.seed}: ${plan.replicas} replicas, ${plan.workers} workers, ${plan.runs} runs at a time`);
  const evidence = await runChaos({
    ...plan,
    onProgress(faults, pauses) {
      if (faults > 0 && faults % PROGRESS_EVERY === 0)
        console.log(`${seconds()} s: ${faults} faults, ${pauses} pauses`);
    },
  });
  const breaches = findBreaches(evidence);
  console.log(formatReport(evidence, breaches));
  console.log(`It took ${seconds()} s. The evidence is in ${keepEvidence(plan.seed, evidence, breaches)}`);
  return breaches;
}

/** A missing safeguard does harm only when a race is lost, which one round may not bring about. */
async function countObjections(sabotage: Sabotage): Promise<number> {
  process.env.PAUSEPOINT_TEST_CLI = await buildSabotaged(sabotage);
  for (let round = 1; round <= PROOF_ROUNDS; round++) {
    const seed = `${options.seed}-${round}-without-${sabotage.name.replaceAll(" ", "-")}`;
    // A broken server may leave runs that never settle.
    const plan = { ...plans.short, runs: 24, faults: 80, patienceMs: 10_000, ...options, seed };
    const { length } = (await runAndReport(plan))[sabotage.breaks];
    if (length > 0) return length;
  }
  return 0;
}

async function prove(): Promise<boolean> {
  const counts = new Map<Sabotage, number>();
  for (const sabotage of sabotages) counts.set(sabotage, await countObjections(sabotage));
  for (const [{ name, breaks }, count] of counts) {
    console.log(`Without ${name}, the checker found ${count} breaches of "${breaks}".`);
  }
  return [...counts.values()].every((count) => count > 0);
}

// Through `exit`, so that frozen processes are thawed and can end too.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));

const hasPassed = kind === "prove" ? await prove() : isClean(await runAndReport({ ...plans[kind], ...options }));
process.exit(hasPassed ? 0 : 1);
