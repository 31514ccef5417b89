import { describeProgress, explainEffectHold, warnOfUnseenEffect } from "@/lib/domain/engine/views/hold-words";
import { shortId } from "@/lib/domain/shared/format";
import type { Hold, Scope } from "@/sdk/src/protocol";
import { durationMs } from "./arguments";
import {
  type CommonOptions,
  commandIn,
  operate,
  operatorCommand,
  type Result,
  type Session,
  usageError,
} from "./command";
import { type Coverage, coverageOf, describeCoverage } from "./coverage";
import { drainLines, watchDrain } from "./drain";
import { recentEffects, requireAgent } from "./lookup";
import { type Selection, scopeOf, withSelection } from "./selection";
import { type Line, toned } from "./terminal";
import { section } from "./words";

interface PauseOptions extends CommonOptions, Selection {
  reason?: string;
  for?: number;
  locked?: true;
  wait: boolean;
}

/** The hold stands by now, so a failure here must not hide its drain. The project is then named, to be safe. */
async function coverageOfHold(session: Session, scope: Scope): Promise<Coverage | undefined> {
  if ("runIds" in scope || "allProjects" in scope) return undefined;
  return coverageOf(session).catch(() => ({ project: session.project(), others: [] }));
}

function reachOf(scope: Scope, coverage: Coverage | undefined): string | undefined {
  return "allProjects" in scope ? "all projects" : coverage && `project ${coverage.project} only`;
}

function coverageLines(scope: Scope, coverage: Coverage | undefined): Line[] {
  if (!coverage) return [];
  const wider =
    "all" in scope && coverage.others.length > 0 ? ["To pause every project: pausepoint pause --all-projects"] : [];
  return section([toned("warn", describeCoverage(coverage)), ...wider]);
}

async function effectLines({ api }: Session, hold: Hold): Promise<Line[]> {
  const explanation = explainEffectHold(hold);
  if (!explanation) return [];
  const seen = await recentEffects(api);
  const unseen = seen && warnOfUnseenEffect(hold, seen);
  return section([explanation, ...(unseen ? [toned("warn", unseen)] : [])]);
}

async function pause(session: Session, runs: string[], options: PauseOptions): Promise<Result> {
  const { api } = session;
  const scope = await scopeOf(api, runs, options, requireAgent);
  if (!scope)
    throw usageError(
      "Say what to pause: run ids, --agent NAME, --label NAME=VALUE, --effect NAME, --all or --all-projects.",
    );

  const endsAt = options.for === undefined ? undefined : new Date(Date.now() + options.for);
  const hold = await api.call("placeHold", {
    scope,
    reason: options.reason,
    locked: options.locked,
    endsAt: endsAt?.toISOString(),
  });
  // The budget began when the request reached the server, which may be well before the hold could be placed.
  const requestedAt = performance.now() - (Date.parse(hold.createdAt) - Date.parse(hold.requestedAt));
  const stands = `The hold ${shortId(hold.id)} stands. \`${commandIn(api, "status")}\` shows how far its runs have got.`;
  session.sayIfCutShort(stands);
  const [coverage, drain] = await Promise.all([
    coverageOfHold(session, scope),
    options.wait && watchDrain(session, hold, requestedAt),
  ]);
  const lines = drain
    ? drainLines(drain, session, reachOf(scope, coverage))
    : [`${describeProgress(hold, false)} so far${"allProjects" in scope ? ", in all projects" : ""}.`, stands];
  return {
    json: { ...(drain || { outcome: "placed", hold }), project: coverage?.project },
    lines: [...lines, ...(await effectLines(session, drain ? drain.hold : hold)), ...coverageLines(scope, coverage)],
    isNo: drain && drain.outcome !== "paused",
  };
}

export const pauseCommand = withSelection(
  operatorCommand("pause", [
    '--all --reason "payments are down"',
    "--all-projects --locked",
    "--agent refunds --for 15m",
    "--agent refunds --label region=eu",
    "--effect send_email",
    "3f2a9c1e",
  ]),
)
  .summary("pause runs, and watch them drain")
  .description("pause runs, and watch them drain; exit 1 unless each is paused within its budget, and none is in doubt")
  .option("--reason <text>", "why, for the banner and the record")
  .option("--for <duration>", "resume by itself after this long, such as 15m", durationMs)
  .option("--locked", "let only an admin change or release the hold; needs an admin's token")
  .option("--no-wait", "return once the hold is placed, before the runs have stopped")
  .action((runs: string[], options: PauseOptions) => operate(options, (session) => pause(session, runs, options)));
