import { Option } from "commander";
import { shortId } from "@/lib/domain/shared/format";
import type { Effect, RunSummary } from "@/sdk/src/protocol";
import type { Api } from "@/server/shared/api-client";
import { onlyOnce } from "./arguments";
import {
  type CommonOptions,
  commandIn,
  operate,
  operatorCommand,
  type Result,
  type Session,
  usageError,
} from "./command";
import { chooseEffect, effectLines } from "./effects";
import { resolveRunId, unknownEffectsOf } from "./lookup";
import type { Line } from "./terminal";

interface ResolveOptions extends CommonOptions {
  happened?: boolean;
  didNotHappen?: boolean;
  result?: string;
}

/** A run can be in doubt because of a descendant's unknown effect, which has to be resolved on that descendant. */
function descendantLines(api: Api, { id: runId, doubts }: RunSummary): Line[] {
  return doubts
    .filter((doubt) => doubt.kind === "unknown_effect" && doubt.runId !== runId)
    .map((doubt) => `${doubt.message} See \`${commandIn(api, `resolve ${shortId(doubt.runId)}`)}\`.`);
}

async function list(api: Api, runId: string, unknown: Effect[]): Promise<Result> {
  const run = await api.call("getRun", { runId });
  const advice = `Look in the other system, then run \`${commandIn(api, `resolve ${shortId(runId)} EFFECT`)}\` with --happened or --did-not-happen.`;
  const own =
    unknown.length === 0
      ? ["The run has no unknown effect of its own."]
      : [...unknown.flatMap((effect) => effectLines(run, effect)), advice];
  return { json: { unknownEffects: unknown }, lines: [...own, ...descendantLines(api, run)] };
}

async function resolve(
  { api }: Session,
  run: string,
  given: string | undefined,
  options: ResolveOptions,
): Promise<Result> {
  const { happened = false, didNotHappen = false } = options;
  const hasVerdict = happened || didNotHappen;
  if (options.result !== undefined && !happened) throw usageError("--result goes with --happened.");
  if (given === undefined && hasVerdict)
    throw usageError(`Name the effect. \`${commandIn(api, `resolve ${run}`)}\` lists them.`);
  if (given !== undefined && !hasVerdict) throw usageError("Say what you found: --happened or --did-not-happen.");
  const result =
    options.result === undefined ? undefined : (await import("./json-input")).parseJson(options.result, "--result");

  const runId = await resolveRunId(api, run);
  const unknown = await unknownEffectsOf(api, runId);
  if (given === undefined) return list(api, runId, unknown);
  const { id, attempts, label, key } = chooseEffect(unknown, "unknown", given);
  const effect = await api.call("resolveEffect", { runId, effectId: id, happened, result, attempts });
  return { json: effect, lines: [`Recorded that "${label ?? key}" ${happened ? "happened" : "did not happen"}.`] };
}

export const resolveCommand = operatorCommand("resolve", [
  "3f2a9c1e",
  `3f2a9c1e 7b1d04aa --happened --result '{"receipt":"R-17"}'`,
])
  .description("list a run's unknown effects, or say whether one happened")
  .argument("<run>", "a run's id, or its first 8 characters")
  .argument("[effect]", "an unknown effect's id, or its first 8 characters")
  .option("--happened", "the effect happened, so the run must not do it again")
  .option(
    "--result <json>",
    "with --happened: the value that the step gets as the effect's result; an attached run has no step to get it",
    onlyOnce,
  )
  .addOption(
    new Option(
      "--did-not-happen",
      "the effect did not happen and cannot still land, so the run may do it again",
    ).conflicts("happened"),
  )
  .action((run: string, effect: string | undefined, options: ResolveOptions) =>
    operate(options, (session) => resolve(session, run, effect, options)),
  );
