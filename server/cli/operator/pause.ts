import { describeProgress } from "@/lib/domain/engine/views/hold-words";
import { shortId } from "@/lib/domain/shared/format";
import { durationMs } from "./arguments";
import { type CommonOptions, operate, operatorCommand, type Result, type Session, usageError } from "./command";
import { drainLines, watchDrain } from "./drain";
import { requireAgent } from "./lookup";
import { type Selection, scopeOf, withSelection } from "./selection";

interface PauseOptions extends CommonOptions, Selection {
  reason?: string;
  for?: number;
  wait: boolean;
}

async function pause(session: Session, runs: string[], options: PauseOptions): Promise<Result> {
  const { api } = session;
  const scope = await scopeOf(api, runs, options, requireAgent);
  if (!scope) throw usageError("Say what to pause: run ids, --agent NAME, --label NAME=VALUE or --all.");

  const endsAt = options.for === undefined ? undefined : new Date(Date.now() + options.for);
  const hold = await api.call("placeHold", { scope, reason: options.reason, endsAt: endsAt?.toISOString() });
  // The budget began when the request reached the server, which may be well before the hold could be placed.
  const requestedAt = performance.now() - (Date.parse(hold.createdAt) - Date.parse(hold.requestedAt));
  const stands = `The hold ${shortId(hold.id)} stands. \`pausepoint status\` shows how far its runs have got.`;
  if (!options.wait) {
    return { json: { outcome: "placed", hold }, lines: [`${describeProgress(hold, false)} so far.`, stands] };
  }
  session.sayIfCutShort(stands);
  const drain = await watchDrain(session, hold, requestedAt);
  return { json: drain, lines: drainLines(drain, session.url), isNo: drain.outcome !== "paused" };
}

export const pauseCommand = withSelection(
  operatorCommand("pause", ['--all --reason "payments are down"', "--agent refunds --for 15m", "3f2a9c1e"]),
)
  .summary("pause runs, and watch them drain")
  .description("pause runs, and watch them drain; exit 1 unless each is paused within its budget, and none is in doubt")
  .option("--reason <text>", "why, for the banner and the record")
  .option("--for <duration>", "resume by itself after this long, such as 15m", durationMs)
  .option("--no-wait", "return once the hold is placed, before the runs have stopped")
  .action((runs: string[], options: PauseOptions) => operate(options, (session) => pause(session, runs, options)));
