/** Schedules many agents in one go. The preview and the command make the same plan. */
import { asc, inArray } from "drizzle-orm";
import { databaseNow, readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { agents, drillSchedules } from "@/db/schema";
import { MAX_SCHEDULED_AT_ONCE } from "@/lib/contract/assurance/codes";
import {
  type LeftOut,
  type ManySchedules,
  type SchedulePlan,
  scheduleOperations,
} from "@/lib/contract/assurance/drill-schedules";
import type { AnswerOf } from "@/lib/contract/operations";
import type { Cadence } from "@/lib/contract/shared/timing";
import { optionsFor } from "@/lib/domain/assurance/drills/create";
import { canProve, whyLeftOut } from "@/lib/domain/assurance/drills/renewal";
import { refOf } from "@/lib/domain/shared/actors";
import { requireFittingOptions } from "@/lib/services/assurance/drills/options";
import { subjectColumns } from "@/lib/services/assurance/drills/subjects";
import { authorise } from "@/lib/services/shared/authorise";
import { runCommand } from "@/lib/services/shared/command";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import { insertSchedules, lockNewSchedules } from "./insert";
import { mapWithBreaks } from "./map-with-breaks";
import { readSchedules } from "./read";
import { spreadCadence } from "./spread";
import { nextDue, previewTiming, requireFirstDue } from "./timing";

function parseRequest(given: unknown): ManySchedules {
  const input = parse(scheduleOperations.createSchedules.input, given);
  if ((input.agents === undefined) === (input.unscheduled === undefined))
    throw new ServiceError("invalid_input", "agents: name the agents, or ask for the unscheduled ones, but not both");
  requireFittingOptions(input.kind, optionsFor(input.kind, input));
  return input;
}

async function chooseAgents(executor: Executor, { agents: named, kind }: ManySchedules) {
  const known = await executor
    .select({ agent: agents.name, ...subjectColumns })
    .from(agents)
    .orderBy(asc(agents.name));
  const schedules = await executor.select().from(drillSchedules);
  const schedulesOf = (agent: string) =>
    schedules
      .filter((each) => each.agent === agent)
      .map(({ kind, nextDueAt }) => ({ kind, suspended: nextDueAt === null }));
  const unscheduled = known.filter(
    (subject) => !schedulesOf(subject.agent).some((each) => !each.suspended && canProve(each.kind, subject)),
  );

  const chosen: string[] = [];
  const leftOut: LeftOut[] = [];
  for (const agent of new Set(named ?? unscheduled.map((each) => each.agent))) {
    const found = known.find((each) => each.agent === agent);
    const why = found
      ? whyLeftOut(kind, found, schedulesOf(agent))
      : { code: "unknown_agent" as const, message: "No worker has ever registered an agent of this name." };
    if (why) leftOut.push({ agent, ...why });
    else chosen.push(agent);
  }
  if (chosen.length > MAX_SCHEDULED_AT_ONCE) {
    const message = `unscheduled: ${chosen.length} agents have no schedule. Name ${MAX_SCHEDULED_AT_ONCE} at most at a time`;
    throw new ServiceError("invalid_input", message);
  }
  return { chosen, leftOut };
}

async function makePlan(executor: Executor, input: ManySchedules) {
  const { cadence, timeZone, blackouts, spread } = input;
  const { chosen, leftOut } = await chooseAgents(executor, input);
  const now = await readJson(executor, databaseNow);
  const cadences = spreadCadence(cadence, blackouts, spread, chosen.length);
  const planned = await mapWithBreaks(chosen, (agent, index) => {
    const timing = { cadence: cadences[index] as Cadence, timeZone, blackouts };
    return { agent, ...timing, nextDueAt: requireFirstDue(timing, now) };
  });
  return { planned, leftOut, now };
}

export async function planSchedules(caller: Caller, given: unknown): Promise<SchedulePlan> {
  authorise(caller, "read");
  const { planned, leftOut, now } = await makePlan(caller.db.orm, parseRequest(given));
  const items = await mapWithBreaks(planned, ({ nextDueAt, ...schedule }) => {
    const preview = previewTiming(schedule, nextDueAt);
    const unhindered = { ...schedule, blackouts: [] };
    const { nextTimes } = previewTiming(unhindered, nextDue(unhindered, now) ?? nextDueAt);
    return { ...schedule, ...preview, isMoved: nextTimes.join() !== preview.nextTimes.join() };
  });
  return { items, leftOut };
}

/** An agent that was asked for by name must end up with a schedule that runs, or else no agent gets one. */
function requireAllScheduled(leftOut: LeftOut[]): void {
  const refused = leftOut.filter(({ code }) => code !== "already_scheduled");
  if (refused.length === 0) return;
  const reasons = [...new Set(refused.map(({ message }) => message))].map((message) => {
    const names = refused.filter((each) => each.message === message).map(({ agent }) => agent);
    return `${names.join(", ")}: ${message}`;
  });
  throw new ServiceError("invalid_input", `agents: nothing was scheduled. ${reasons.join(" ")}`);
}

export async function createSchedules(caller: Caller, given: unknown): Promise<AnswerOf<"createSchedules">> {
  authorise(caller, "operate");
  const input = parseRequest(given);
  const { kind } = input;
  const { ids, leftOut } = await runCommand(caller, { name: "createDrillSchedules", input }, async (tx) => {
    await lockNewSchedules(tx);
    const { planned, leftOut, now } = await makePlan(tx, input);
    if (input.agents) requireAllScheduled(leftOut);
    const shared = { kind, options: optionsFor(kind, input), createdBy: refOf(caller.actor), createdAt: now };
    const ids = await insertSchedules(
      tx,
      planned.map((schedule) => ({ ...schedule, ...shared })),
    );
    return { ids, leftOut, audited: { agents: planned.map(({ agent }) => agent), added: ids.length } };
  });
  const items = await readSchedules(caller.db.orm, inArray(drillSchedules.id, ids));
  return { items: items.toSorted((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id)), leftOut };
}
