import { randomInt } from "node:crypto";
import { Argument, Command, InvalidArgumentError } from "commander";
import { plural } from "@/lib/domain/shared/format";
import { findPython } from "@/test/support/python";
import { type Breaches, findBreaches } from "./check";
import { faultNames } from "./faults";
import { plans } from "./plans";
import { type Proof, proofs } from "./proofs";
import { formatReport, keepEvidence } from "./report";
import { type Plan, runChaos } from "./run";
import { buildServerWith, isOfPython, pythonWith, sabotage } from "./sabotage";

const PROGRESS_EVERY = 100;
const PROOF_ROUNDS = 4;

function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

const program = new Command("npm run chaos --")
  .description("Runs Pausepoint under faults and checks its guarantees. Exits with 1 if one is broken.")
  .addArgument(
    new Argument("[kind]", "prove: take protections out, and exit with 1 unless the checker objects")
      .choices(["long", "short", "prove"])
      .default("long"),
  )
  .addArgument(new Argument("[proofs...]", "with prove: only these").choices(proofs.map(({ name }) => name)))
  .option("--seed <text>", "decides the faults and the operators' choices", String(randomInt(1e9)))
  .option("--faults <number>", "at least this many", wholeNumber)
  .option("--pauses <number>", "at least this many run pauses", wholeNumber)
  .parse();

const kind: "long" | "short" | "prove" = program.processedArgs[0];
const names: string[] = program.processedArgs[1];
if (names.length > 0 && kind !== "prove") program.error(`error: only "prove" takes the names of proofs`);
const options = program.opts<{ seed: string; faults?: number; pauses?: number }>();
const python = await findPython();
const isClean = (breaches: Breaches) => Object.values(breaches).every((found) => found.length === 0);

async function runAndReport(plan: Plan): Promise<Breaches> {
  const startedAt = performance.now();
  const seconds = () => Math.round((performance.now() - startedAt) / 1000);
  console.log(
    `Seed ${plan.seed}: ${plan.replicas} replicas, ${plan.workers} workers, ${plan.runs + plan.ponderingRuns} runs at a time`,
  );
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

/** A missing protection does harm only when a race is lost, which one round may not bring about. */
async function objectionsTo({ name, patches, round: counts, breaks, objection }: Proof): Promise<string[]> {
  const plugin = sabotage(patches);
  process.env.PAUSEPOINT_TEST_CLI = await buildServerWith(plugin);
  // Python workers would only take faults away from a proof that is not about them.
  const patchedPython = python && patches.some(isOfPython) ? pythonWith(python, patches.filter(isOfPython)) : undefined;
  const round = faultNames.flatMap((fault) => Array.from({ length: counts[fault] ?? 0 }, () => fault));
  // A broken server may leave runs that never settle.
  const plan = { ...plans.short, runs: 24, round, faults: round.length, pauses: 0, stallTimeoutMs: 10_000, ...options };
  for (let attempt = 1; attempt <= PROOF_ROUNDS; attempt++) {
    const breaches = await runAndReport({
      ...plan,
      workerPlugins: [plugin],
      python: patchedPython,
      seed: `${options.seed}-${name}-${attempt}`,
    });
    const found = breaches[breaks].filter((breach) => objection.test(breach));
    if (found.length > 0) return found;
  }
  return [];
}

async function prove(): Promise<boolean> {
  const objections = new Map<Proof, string[]>();
  for (const proof of proofs.filter(({ name }) => names.length === 0 || names.includes(name))) {
    if (python || !proof.patches.some(isOfPython)) objections.set(proof, await objectionsTo(proof));
    else console.log(`The proof ${proof.name} is skipped, because it needs Python.`);
  }
  for (const [{ without, breaks }, found] of objections) {
    const outcome = found.length > 0 ? `objected ${plural(found.length, "time")}: ${found[0]}` : "DID NOT OBJECT";
    console.log(`Without ${without}, the check "${breaks}" ${outcome}`);
  }
  return [...objections.values()].every((found) => found.length > 0);
}

// Each round leaves folders that go on exit.
process.setMaxListeners(0);
// Through `exit`, so that frozen processes are thawed and can end too.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));

const hasPassed =
  kind === "prove" ? await prove() : isClean(await runAndReport({ ...plans[kind], python, ...options }));
process.exit(hasPassed ? 0 : 1);
