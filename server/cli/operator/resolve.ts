import { createHash } from "node:crypto";
import { Option } from "commander";
import { plural, shortId } from "@/lib/domain/shared/format";
import type { Effect, RunSummary } from "@/sdk/src/protocol";
import { PausepointError } from "@/sdk/src/support/errors";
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
  all?: boolean;
  listed?: string;
}

/** A run can be in doubt because of a descendant's unknown effect, which has to be resolved on that descendant. */
function descendantLines(api: Api, { id: runId, doubts }: RunSummary): Line[] {
  return doubts
    .filter((doubt) => doubt.kind === "unknown_effect" && doubt.runId !== runId)
    .map((doubt) => `${doubt.message} See \`${commandIn(api, `resolve ${shortId(doubt.runId)}`)}\`.`);
}

/** Stands for exactly these attempts, so that a verdict on all of them covers none that became unknown later. */
function markOf(unknown: Effect[]): string {
  const attempts = unknown.map(({ id, attempts }) => [id, attempts]);
  return createHash("sha256").update(JSON.stringify(attempts)).digest("hex").slice(0, 8);
}

async function list(api: Api, runId: string, unknown: Effect[]): Promise<Result> {
  const run = await api.call("getRun", { runId });
  const listed = markOf(unknown);
  const command = (words: string) => `\`${commandIn(api, `resolve ${shortId(runId)} ${words}`)}\``;
  const advice = [
    `Look in the other system, then run ${command("EFFECT")} with --happened or --did-not-happen.`,
    `To say the same of all that are listed here, run ${command(`--all --listed ${listed}`)} with one of those.`,
  ];
  const own =
    unknown.length === 0
      ? ["The run has no unknown effect of its own."]
      : [...unknown.flatMap((effect) => effectLines(run, effect)), ...advice];
  return { json: { unknownEffects: unknown, listed }, lines: [...own, ...descendantLines(api, run)] };
}

/** An effect that has been settled meanwhile, as by its late result, keeps that verdict. */
async function resolveEach(api: Api, effects: Effect[], happened: boolean): Promise<Result> {
  const resolved: Effect[] = [];
  for (const { runId, id, attempts } of effects) {
    try {
      resolved.push(await api.call("resolveEffect", { runId, effectId: id, happened, attempts }));
    } catch (error) {
      if (!(error instanceof PausepointError && error.code === "wrong_state")) throw error;
    }
  }
  const others = effects.length - resolved.length;
  return {
    json: { resolved },
    lines: [
      `Recorded that ${plural(resolved.length, "effect")} ${verdictWords(happened)}.`,
      ...(others === 0 ? [] : [`${plural(others, "effect was", "effects were")} settled meanwhile, and left alone.`]),
    ],
  };
}

const verdictWords = (happened: boolean) => (happened ? "happened" : "did not happen");

async function resolve(
  { api }: Session,
  run: string,
  given: string | undefined,
  options: ResolveOptions,
): Promise<Result> {
  const { happened = false, didNotHappen = false, all = false, listed } = options;
  const hasVerdict = happened || didNotHappen;
  const hasSubject = all || given !== undefined;
  if (options.result !== undefined && !happened) throw usageError("--result goes with --happened.");
  if (listed !== undefined && !all) throw usageError("--listed goes with --all.");
  if (all && given !== undefined) throw usageError("Name an effect or pass --all, but not both.");
  if (hasVerdict && !hasSubject)
    throw usageError(`Name the effect, or pass --all. \`${commandIn(api, `resolve ${run}`)}\` lists them.`);
  if (hasSubject && !hasVerdict) throw usageError("Say what you found: --happened or --did-not-happen.");
  const result =
    options.result === undefined ? undefined : (await import("./json-input")).parseJson(options.result, "--result");

  const runId = await resolveRunId(api, run);
  const unknown = await unknownEffectsOf(api, runId);
  if (all && (listed === markOf(unknown) || unknown.length === 0)) return resolveEach(api, unknown, happened);
  if (given === undefined) {
    const { json, lines } = await list(api, runId, unknown);
    if (!all) return { json, lines };
    const why = listed === undefined ? "--all needs --listed" : "the list has changed since you looked";
    return { json, lines: [...lines, `Nothing was settled, because ${why}.`], isNo: true };
  }
  const { id, attempts, label, key } = chooseEffect(unknown, "unknown", given);
  const effect = await api.call("resolveEffect", { runId, effectId: id, happened, result, attempts });
  return { json: effect, lines: [`Recorded that "${label ?? key}" ${verdictWords(happened)}.`] };
}

export const resolveCommand = operatorCommand("resolve", [
  "3f2a9c1e",
  `3f2a9c1e 7b1d04aa --happened --result '{"receipt":"R-17"}'`,
  "3f2a9c1e --all --listed 5c0e91d2 --did-not-happen",
])
  .description("list a run's unknown effects, or say whether they happened")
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
  .addOption(new Option("--all", "give every unknown effect of the run the same verdict").conflicts("result"))
  .option("--listed <mark>", "with --all: the mark under the list that you looked at", onlyOnce)
  .action((run: string, effect: string | undefined, options: ResolveOptions) =>
    operate(options, (session) => resolve(session, run, effect, options)),
  );
