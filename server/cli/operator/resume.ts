import { isDeepStrictEqual } from "node:util";
import { describeScope } from "@/lib/domain/engine/model/scope";
import { attachedWords } from "@/lib/domain/engine/views/attached-words";
import { describePlacer } from "@/lib/domain/engine/views/hold-words";
import { warnOfCutRamp } from "@/lib/domain/engine/ways/hold-ways";
import { plural, shortId } from "@/lib/domain/shared/format";
import type { Hold, Scope } from "@/sdk/src/protocol";
import { PausepointError } from "@/sdk/src/support/errors";
import type { Api } from "@/server/shared/api-client";
import { onlyOnce, positiveNumber } from "./arguments";
import {
  type CommonOptions,
  commandIn,
  operate,
  operatorCommand,
  type Result,
  type Session,
  usageError,
} from "./command";
import { coverageOf, describeCoverage, type InProject, projectNames } from "./coverage";
import { everyRun, requireAgent, resolveHoldId, standingHolds } from "./lookup";
import { filterOf, remainingLines, runsWaitingAtEffect, whatRemains } from "./remaining";
import { joinedScope, type Selection, scopeOf, withSelection } from "./selection";
import { type Line, toned } from "./terminal";

interface ResumeOptions extends CommonOptions, Selection {
  hold?: string;
  rate?: number;
  clearEndTime?: true;
  reason?: string;
}

/** The holds that `pause` would have placed for this scope. A wider hold, or a drill's, is released only by its id. */
function holdsPlacedFor(scope: Scope, standing: Hold[]): Hold[] {
  const matching = standing.filter(({ source, scope: held }) => {
    if (source === "drill") return false;
    if ("runIds" in scope && "runIds" in held) return held.runIds.some((id) => scope.runIds.includes(id));
    return isDeepStrictEqual(held, scope);
  });
  // A deploy script's resume must not end the pause of somebody who is handling an incident.
  if (new Set(matching.map(({ placedBy }) => placedBy.id)).size > 1) {
    const named = matching.map((hold) => `${shortId(hold.id)} by ${describePlacer(hold)}`).join(", ");
    throw new PausepointError("conflict", `Several people hold these runs: ${named}. Choose one hold with --hold.`);
  }
  return matching;
}

/** On a ramp, one project's part of a hold on all projects can end while the others still stand. */
async function standingHoldsFor(session: Session, scope: Scope): Promise<Hold[]> {
  if (!("allProjects" in scope)) return standingHolds(session.api);
  const found = new Map<string, Hold>();
  for (const project of await projectNames(session))
    for (const hold of await standingHolds(session.api.in(project))) found.set(hold.id, hold);
  return [...found.values()];
}

function describeHold(hold: Hold): string {
  const name = `${hold.locked ? "locked " : ""}hold ${shortId(hold.id)}`;
  return `${name} (${describeScope(hold.scope)}, by ${describePlacer(hold)})`;
}

async function release(
  api: Api,
  holds: Hold[],
  runIds: string[] | undefined,
  { rate, clearEndTime, reason }: ResumeOptions,
): Promise<void> {
  // A locked hold goes first, so that a token which may not release it releases nothing.
  const inOrder = holds.toSorted((a, b) => Number(b.locked) - Number(a.locked));
  const [first] = inOrder;
  if (!first) return;
  try {
    if (runIds) await api.call("resumeRuns", { runIds, holdIds: holds.map(({ id }) => id), reason });
    else
      for (const { id } of inOrder)
        await api.call("releaseHold", { holdId: id, runsPerSecond: rate, clearEndTime, reason });
  } catch (error) {
    if (!(error instanceof PausepointError && error.code === "forbidden" && (first.locked || first.parts))) throw error;
    const stands = `The ${describeHold(first)} still stands${first.reason ? `, for the reason "${first.reason}"` : ""}.`;
    throw new PausepointError(error.code, `${stands} ${error.message}`);
  }
}

/** Fails if the run or agent does not exist, so that a misspelt name is not reported as having nothing to release. */
async function requireKnown(api: Api, scope: Scope): Promise<void> {
  if ("runIds" in scope) for (const runId of scope.runIds) await api.call("getRun", { runId });
  if ("agent" in scope) await requireAgent(api, scope.agent);
}

function describeRelease(hold: Hold, runIds: string[] | undefined, rate: number | undefined): Line {
  if (runIds) return `Released ${runIds.map(shortId).join(", ")} from the ${describeHold(hold)}.`;
  const runs = plural(hold.counts.total, "run");
  if (!rate) return `Released the ${describeHold(hold)}: ${runs}.`;
  return `Releasing the ${describeHold(hold)}: ${runs}, ${rate} a second${hold.parts ? " in each project" : ""}.`;
}

function cutRampLines(api: Api, hold: Hold, { rate, clearEndTime }: ResumeOptions): Line[] {
  // Each project's part of a hold has a ramp of its own.
  const ramps: InProject<Hold>[] = hold.parts?.map((part) => ({ ...hold, ...part })) ?? [hold];
  const warnings = ramps.flatMap((ramp) => {
    const warning = !clearEndTime && warnOfCutRamp(ramp, rate ?? null, Date.now());
    return warning ? toned("warn", ramp.project ? `${ramp.project}: ${warning}` : warning) : [];
  });
  if (warnings.length === 0) return [];
  const command = commandIn(api, `resume --hold ${shortId(hold.id)} --rate ${rate} --clear-end-time`);
  return [...warnings, `To let the ramp finish: ${command}`];
}

/**
 * A hold whose scope is exactly what was typed is the one that is meant, however the runs spell it. Otherwise removing
 * a hold on the misspelt "Refunds" would release the one on "refunds".
 */
async function scopeToResume(api: Api, runs: string[], options: Selection): Promise<Scope | undefined> {
  const spelt = await scopeOf(api, runs, options);
  const typed = joinedScope(options);
  if (!typed || isDeepStrictEqual(typed, spelt)) return spelt;
  return (await standingHolds(api)).some(({ scope }) => isDeepStrictEqual(scope, typed)) ? typed : spelt;
}

async function resume(session: Session, runs: string[], options: ResumeOptions): Promise<Result> {
  const { api } = session;
  const chosen = await scopeToResume(api, runs, options);
  const runIds = chosen && "runIds" in chosen ? chosen.runIds : undefined;
  if (options.hold && chosen && !runIds) throw usageError("--hold goes alone, or with run ids.");
  if (options.rate && runIds) throw usageError("--rate is for a whole hold. Leave out the run ids.");
  if (options.clearEndTime && !options.rate) throw usageError("--clear-end-time goes with --rate.");

  const named = options.hold
    ? await api.call("getHold", { holdId: await resolveHoldId(api, options.hold) })
    : undefined;
  const scope = chosen ?? named?.scope;
  if (!scope)
    throw usageError(
      "Say what to resume: run ids, --agent NAME, --label NAME=VALUE, --effect NAME, --all, --all-projects or --hold ID.",
    );
  const candidates = named ? [named] : holdsPlacedFor(scope, await standingHoldsFor(session, scope));
  const covered = runIds && (await everyRun(api, filterOf(scope)));
  const released = candidates.filter(
    ({ id, releasedAt }) => releasedAt === null && (!covered || covered.some((run) => run.holdIds.includes(id))),
  );
  if (released.length === 0 && chosen) await requireKnown(api, chosen);
  const waitingIds = await runsWaitingAtEffect(api, released);
  await release(api, released, runIds, options);

  const remaining = await whatRemains(session, scope, released, waitingIds);
  const coverage = runIds || named || "allProjects" in scope ? undefined : await coverageOf(session);
  const hasAttached = released.some(({ id, counts }) =>
    covered ? covered.some((run) => run.session && run.holdIds.includes(id)) : counts.attached > 0,
  );
  const isStillHeld = released.length === 0 && remaining.holds.length > 0;
  return {
    json: { released: released.map(({ id }) => id), remaining, project: coverage?.project },
    lines: [
      ...(released.length > 0
        ? released.map((hold) => describeRelease(hold, runIds, options.rate))
        : ["No hold was released."]),
      ...(hasAttached ? [`${attachedWords.resumed} An attached run may use its tools again.`] : []),
      ...(coverage ? [describeCoverage(coverage)] : []),
      ...released.flatMap((hold) => cutRampLines(api, hold, options)),
      ...remainingLines(api, remaining, runIds),
    ],
    isNo: isStillHeld || (runIds !== undefined && remaining.runs.length > 0),
  };
}

export const resumeCommand = withSelection(
  operatorCommand("resume", [
    '--agent refunds --reason "the bank is back"',
    "--effect send_email",
    "--all --rate 5",
    "--hold 9b1d44e0",
    "3f2a9c1e --hold 9b1d44e0",
  ]),
)
  .summary("resume what was paused")
  .description(
    "undo a `pause` that was given the same runs, --agent, --label, --effect, --all or --all-projects; any other holds stay in place, and are listed",
  )
  .option("--hold <id>", "release this hold, for all its runs or only for the runs given", onlyOnce)
  .option("--clear-end-time", "with --rate: remove the hold's end time, so that it cannot cut the ramp short")
  .option("--reason <text>", "why, for the hold's page and the record")
  .option("--rate <runs>", "release gradually, this many runs each second", positiveNumber)
  .action((runs: string[], options: ResumeOptions) => operate(options, (session) => resume(session, runs, options)));
