import { type SQL, sql } from "drizzle-orm";
import { readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { checkpoints } from "@/db/schema";
import { type Activity, type ActivityDetail, timelineOperations } from "@/lib/contract/engine/timeline";
import type { RunRecord } from "@/lib/domain/engine/model/records";
import { findRun } from "@/lib/services/engine/queries/runs";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import { readSteps } from "./read-steps";
import { firstAround, inIndexOrder } from "./seek";

const MOST_PARTS = 200;

export function eventOfCheckpoint(runId: string, number: number | SQL) {
  const savedAt = sql`(select created_at from ${checkpoints} where run_id = ${runId} and number = ${number}::bigint)`;
  return firstAround(runId, savedAt, sql`type = 'checkpoint.saved' and data ->> 'number' = ${number}::bigint::text`);
}

/** An activity, and the others of its step. An id ends with a checkpoint's number, or else with an event's id. */
export async function readActivity(executor: Executor, run: RunRecord, activityId: string) {
  const [, type, digits] = /^([a-z]+)-(\d{1,15})$/.exec(activityId) ?? [];
  const number = digits === undefined ? null : Number(digits);
  const eventId =
    type === "checkpoint" && number ? await readJson(executor, eventOfCheckpoint(run.id, number)) : number;
  const { activities = [] } = eventId === null ? {} : await readSteps(executor, run, eventId, eventId);
  const activity = activities.find(({ id }) => id === activityId);
  if (!activity) throw new ServiceError("not_found", "This run's timeline has no such mark.");
  return { activity, activities };
}

export async function getActivity(caller: Caller, input: unknown): Promise<ActivityDetail> {
  authorise(caller, "read");
  const { runId, mark } = parse(timelineOperations.getActivity.input, input);
  const run = await findRun(caller.db.orm, runId);
  const { activity, activities } = await inIndexOrder(caller.db, (executor) => readActivity(executor, run, mark));
  const { subject } = activity;
  const isPart = ({ subject: other }: Activity) =>
    subject.type === "step" &&
    ((other.type === "operation" && other.step === subject.step) ||
      (other.type === "checkpoint" && other.cause === "step" && other.step === subject.step + 1));
  const isAttempt = ({ subject: other }: Activity) =>
    subject.type === "operation" && other.type === "operation" && other.operationId === subject.operationId;
  const parts = activities.filter(isPart);
  return {
    activity,
    parts: parts.slice(0, MOST_PARTS),
    hasMoreParts: parts.length > MOST_PARTS,
    lastAttempt: activities.findLast(isAttempt) ?? null,
  };
}
