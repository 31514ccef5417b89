import { describeOutcome, explainResumption } from "@/lib/domain/engine/rules/trip-words";
import { nameOfTripsRule } from "@/lib/domain/engine/rules/warnings";
import { describeTrip, formatLimit } from "@/lib/domain/engine/rules/words";
import { formatTime, shortId } from "@/lib/domain/shared/format";
import { onlyOnce, positiveNumber, wholeNumber } from "./arguments";
import { type CommonOptions, operate, type Result, type Session, usageError } from "./command";
import { resolveHoldId, resolveRunId } from "./lookup";
import { remainingLines, runsWaitingAtEffect, whatRemains } from "./remaining";
import { collect, nameFlags } from "./rules-flags";
import { findRule, ruleArgument, rulesSubcommand } from "./rules-shared";
import { table } from "./terminal";

type ListOptions = CommonOptions & { run?: string; limit?: number };
type ResumeOptions = CommonOptions & { limit?: number; exempt?: string[]; reason?: string };

async function list({ api }: Session, rule: string | undefined, { run, limit }: ListOptions): Promise<Result> {
  const ruleId = rule === undefined ? undefined : (await findRule(api, rule)).id;
  const runId = run === undefined ? undefined : await resolveRunId(api, run);
  const { items, nextCursor } = await api.call("listTrips", { ruleId, runId, limit }).catch(nameFlags);
  const rows = items.map((trip) => [
    shortId(trip.id),
    formatTime(trip.createdAt),
    nameOfTripsRule(trip),
    `${trip.agent} ${shortId(trip.runId)}`,
    describeOutcome(trip),
    describeTrip(trip),
  ]);
  return {
    json: { items, nextCursor },
    lines: [
      ...(rows.length > 0 ? table(["TRIP", "WHEN", "RULE", "RUN", "OUTCOME", "EVIDENCE"], rows) : ["No trips."]),
      ...(nextCursor ? ["There are earlier ones. Raise --limit, or name a rule or a run."] : []),
    ],
  };
}

async function resume(session: Session, given: string, { limit, exempt, reason }: ResumeOptions): Promise<Result> {
  const { api } = session;
  if (limit !== undefined && exempt) throw usageError("--limit does not go with --exempt.");
  const hold = await api.call("getHold", { holdId: await resolveHoldId(api, given) });
  if (hold.source !== "rule") throw usageError("No rule placed this hold. Release it with `pausepoint resume --hold`.");
  const waitingIds = await runsWaitingAtEffect(api, [hold]);
  const trip = await api.call("resumeTrip", { tripId: hold.id, limit, except: exempt, reason }).catch(nameFlags);
  const remaining = await whatRemains(session, hold.scope, [hold], waitingIds);
  const runIds = "runIds" in hold.scope ? hold.scope.runIds : undefined;
  return {
    json: { trip, remaining },
    lines: [
      `Released the hold ${shortId(hold.id)} of the rule "${nameOfTripsRule(trip)}".`,
      limit === undefined
        ? explainResumption(trip, exempt ? "exempt" : "once", exempt)
        : `This run's limit is now ${formatLimit(trip.when, limit)}. Other runs keep the rule's.`,
      ...remainingLines(api, remaining, runIds),
    ],
    isNo: runIds !== undefined && remaining.runs.length > 0,
  };
}

export const tripsCommand = rulesSubcommand("trips", ["", "Loops", "--run 3f2a9c1e"])
  .description("list the times that rules were reached, newest first")
  .argument("[rule]", ruleArgument)
  .option("--run <id>", "only this run's", onlyOnce)
  .option("--limit <count>", "how many to list, up to 200 (default: 50)", wholeNumber)
  .action((rule: string | undefined, options: ListOptions) =>
    operate(options, (session) => list(session, rule, options)),
  );

export const resumeCommand = rulesSubcommand("resume", [
  "9b1d44e0",
  "9b1d44e0 --limit 50",
  "9b1d44e0 --exempt get_status",
])
  .description("release a trip's hold; with no option, the run gets the same allowance again")
  .argument("<trip>", "the id of the trip, which is also that of its hold, or its first 8 characters")
  .option("--limit <number>", "a higher limit, for this run alone", positiveNumber)
  .option("--exempt <name>", "let this tool repeat in every run; repeat it for several", collect)
  .option("--reason <text>", "why, for the hold's page and the record")
  .action((trip: string, options: ResumeOptions) => operate(options, (session) => resume(session, trip, options)));
