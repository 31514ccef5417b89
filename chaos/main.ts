import { randomInt } from "node:crypto";
import { Argument, Command, InvalidArgumentError } from "commander";
import { type Breaches, findBreaches } from "./check";
import { plans } from "./plans";
import { formatReport, keepEvidence } from "./report";
import { type Plan, runChaos } from "./run";
import { buildSabotaged, sabotages } from "./sabotage";

const PROGRESS_EVERY = 100;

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

async function prove(): Promise<boolean> {
  const verdicts: string[] = [];
  let hasObjected = true;
  for (const sabotage of sabotages) {
    console.log(`\nWithout ${sabotage.name}`);
    process.env.PAUSEPOINT_TEST_CLI = await buildSabotaged(sabotage);
    // A broken server may leave runs that never settle.
    const plan = { ...plans.short, faults: 2 * plans.short.faults, patienceMs: 10_000, ...options };
    const { length } = (await runAndReport(plan))[sabotage.breaks];
    verdicts.push(`Without ${sabotage.name}, the checker found ${length} breaches of "${sabotage.breaks}".`);
    hasObjected &&= length > 0;
  }
  console.log(`\n${verdicts.join("\n")}`);
  return hasObjected;
}

// Through `exit`, so that frozen processes are thawed and can end too.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));

const hasPassed = kind === "prove" ? await prove() : isClean(await runAndReport({ ...plans[kind], ...options }));
process.exit(hasPassed ? 0 : 1);
