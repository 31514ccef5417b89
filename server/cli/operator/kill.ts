import { describeWorkDone } from "@/lib/domain/engine/usage/words";
import { attachedWords } from "@/lib/domain/engine/views/attached-words";
import { formatDuration, plural } from "@/lib/domain/shared/format";
import { type Effect, isFinished, type RunSummary } from "@/sdk/src/protocol";
import { PausepointError } from "@/sdk/src/support/errors";
import { type CommonOptions, commandIn, operate, operatorCommand, type Result, type Session } from "./command";
import { everyRun, resolveRunIds, unknownEffectsOf } from "./lookup";
import { canAsk, confirm, tell, toned } from "./terminal";
import { runLines, section } from "./words";

interface KillOptions extends CommonOptions {
  reason: string;
  yes?: boolean;
}

function lossOf(run: RunSummary): string {
  const { workAtRiskMs, inFlight, session } = run;
  const effects = inFlight.filter(({ kind }) => kind === "effect").length;
  return [
    session ? "its later tools will be refused" : `${describeWorkDone(run)} done`,
    workAtRiskMs && `${formatDuration(workAtRiskMs)} of unsaved work`,
    effects > 0 && `${plural(effects, "effect")} in flight, whose outcome will be unknown`,
  ]
    .filter(Boolean)
    .join("; ");
}

function attachedLines(runs: RunSummary[]): string[] {
  const attached = runs.filter(({ session }) => session).length;
  if (attached === 0) return [];
  const which = runs.length === 1 ? "It is" : plural(attached, "run is", "runs are");
  return [`${which} attached. ${attachedWords.kill} ${attachedWords.keepStopped}`];
}

function confirms(runs: RunSummary[]): Promise<boolean> {
  tell([
    toned("bad", "A killed run cannot be resumed, and its children end with it."),
    ...runLines(runs, runs.length, lossOf),
    ...attachedLines(runs),
  ]);
  return confirm(`Kill ${plural(runs.length, "run")}?`);
}

async function kill({ api, linkTo }: Session, given: string[], { reason, yes }: KillOptions): Promise<Result> {
  const runIds = await resolveRunIds(api, given);
  const found = await everyRun(api, { ids: runIds });
  const missing = runIds.find((id) => !found.some((run) => run.id === id));
  if (missing) throw new PausepointError("not_found", `There is no run ${missing}. Nothing was killed.`);
  const live = found.filter(({ status }) => !isFinished(status));
  if (live.length === 0) {
    const statuses = [...new Set(found.map(({ status }) => status))].join(" or ");
    throw new PausepointError("wrong_state", `Nothing to kill: already ${statuses}.`);
  }
  if (!yes && canAsk() && !(await confirms(live))) {
    return { json: { killed: 0, unknownEffects: [] }, lines: ["Nothing was killed."], isNo: true };
  }

  const { killed } = await api.call("killRuns", { runIds, reason });
  const unknownEffects: Effect[] = [];
  for (const { id } of live) unknownEffects.push(...(await unknownEffectsOf(api, id)));
  return {
    json: { killed, unknownEffects },
    lines: [
      `Killed ${plural(killed, "run")}${killed > live.length ? ", children included" : ""}.`,
      ...attachedLines(live),
      ...section(
        unknownEffects.map(({ label, key, runId }) => `  "${label ?? key}"  ${linkTo(`/runs/${runId}`)}`),
        `These effects may or may not have happened. Find out, and say so on the run's page or with \`${commandIn(api, "resolve")}\`.`,
      ),
    ],
  };
}

export const killCommand = operatorCommand("kill", ['3f2a9c1e --reason "it is refunding the wrong orders"'])
  .summary("end runs for good")
  .description("end runs and their children for good; `pause` stops them with nothing lost")
  .argument("<runs...>", "run ids, or their first 8 characters")
  .requiredOption("--reason <text>", "why, for the record (required)")
  .option("--yes", "do not ask for confirmation, which is asked for only on a terminal")
  .action((runs: string[], options: KillOptions) => operate(options, (session) => kill(session, runs, options)));
