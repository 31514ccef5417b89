import { cpus, loadavg, totalmem } from "node:os";
import { join } from "node:path";
import { Argument, Command, Option } from "commander";
import type { DatabaseKind } from "@/test/support/database";
import { formatFigure, meetsTarget } from "./harness/measure";
import { isQuick } from "./harness/quick";
import { measures } from "./measures";

// Every server that the measures start is the built one, which users run.
process.env.PAUSEPOINT_TEST_CLI = join(import.meta.dirname, "../bin/pausepoint.js");

const databases: DatabaseKind[] = ["postgres", "embedded"];

const program = new Command("npm run bench --")
  .description("Measures Pausepoint on this machine. Exits with 1 if a target is missed.")
  .addArgument(new Argument("[measures...]", "all, if none is named").choices(measures.map(({ name }) => name)))
  .addOption(new Option("--database <kind>", "both, if not given").choices(databases))
  .option("--quick", "only check that the measures work: small sizes, no dashboard, and no target counts")
  .parse();

const { database } = program.opts<{ database?: DatabaseKind }>();
const chosen = measures.filter(({ name }) => program.args.length === 0 || program.args.includes(name));

const memoryGiB = Math.round(totalmem() / 2 ** 30);
console.log(
  `${cpus().length} × ${cpus()[0]?.model}, ${memoryGiB} GiB, Node ${process.versions.node}, load ${loadavg()[0]?.toFixed(2)}`,
);

let hasMissed = false;
for (const measure of chosen) {
  for (const kind of (measure.databases ?? databases).filter((kind) => !database || kind === database)) {
    console.log(`\n${measure.name}, ${kind}`);
    const figures = await measure.run(kind);
    for (const figure of figures) console.log(formatFigure(figure));
    hasMissed ||= !figures.every(meetsTarget);
  }
}
process.exit(hasMissed && !isQuick ? 1 : 0);
