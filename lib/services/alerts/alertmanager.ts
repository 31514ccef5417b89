/**
 * Places holds for the alerts that Prometheus' Alertmanager sends. In this file, an "alert" is one of Alertmanager's.
 *
 * Alertmanager sends an alert again and again for as long as it fires. Each _firing_, which is an alert's labels and
 * the time when it began, is remembered in `alert_marks` with the hold that it led to. A repeat therefore places no new
 * hold, even after a person has released the first.
 */

import { createHash } from "node:crypto";
import { and, eq, inArray, isNull, sql } from "drizzle-orm";
import { jsonParameter } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { alertMarks, holds } from "@/db/schema";
import { alertOperations, type IncomingAlert } from "@/lib/contract/alerts/alerts";
import { scopeInput } from "@/lib/contract/engine/holds";
import { mendedReason } from "@/lib/contract/shared/inputs";
import { refOf } from "@/lib/domain/shared/actors";
import { insertHold } from "@/lib/services/engine/holds/insert";
import { carryOutOrder, checkOrder } from "@/lib/services/engine/holds/order";
import { beginSync } from "@/lib/services/engine/holds/sync";
import { standsWhole } from "@/lib/services/engine/queries/holds";
import { transactCommand } from "@/lib/services/engine/transaction/transact";
import { authorise, callerIn } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { isServiceError, ServiceError } from "@/lib/services/shared/errors";
import { describeIssue } from "@/lib/services/shared/issue-words";
import { describeIssues, parse } from "@/lib/services/shared/parse";
import type { Scope } from "@/sdk/src/protocol";
import { alreadyReported, reportFailedOrder } from "./failed-orders";

const LABEL_PREFIX = "pausepoint_label_";

interface HoldRequest {
  /** The sender, in the project that the hold is for. */
  caller: Caller;
  scope: Scope;
  reason: string;
  /** The key in `alert_marks` of each firing that asks for this scope. */
  keys: string[];
}

function scopeOf(labels: Record<string, string>): Scope | string {
  const runLabels = Object.entries(labels).flatMap(([name, value]) =>
    name.startsWith(LABEL_PREFIX) ? [[name.slice(LABEL_PREFIX.length), value]] : [],
  );
  const parsed = scopeInput.safeParse(
    {
      agent: labels.pausepoint_agent,
      labels: runLabels.length > 0 ? Object.fromEntries(runLabels.toSorted()) : undefined,
      all: labels.pausepoint_all === "true" ? true : undefined,
    },
    { error: describeIssue },
  );
  if (parsed.success) return parsed.data;
  return parsed.error.issues.some(({ path }) => path.length > 0)
    ? describeIssues(parsed.error)
    : `must have pausepoint_agent, ${LABEL_PREFIX}NAME or both, or else pausepoint_all="true" alone`;
}

/** The sender in the project that the alert names, or else in the request's. Gives the reason if they may not pause there. */
async function callerFor(
  sender: Caller,
  { pausepoint_project: project }: Record<string, string>,
): Promise<Caller | string> {
  if (!project || project === sender.project) return sender;
  try {
    const caller = await callerIn(sender, sender.actor, project, "pausepoint_project");
    authorise(caller, "operate");
    return { ...caller, arrivedAt: sender.arrivedAt };
  } catch (error) {
    if (!isServiceError(error)) throw error;
    return error.message.replace(/\.$/, "");
  }
}

/** A firing alert that gives no valid scope or project. */
interface UnusableAlert {
  index: number;
  name: string;
  why: string;
}

async function holdRequestsOf(
  sender: Caller,
  alerts: IncomingAlert[],
): Promise<{
  requests: HoldRequest[];
  unusable: UnusableAlert[];
}> {
  const byScope = new Map<string, HoldRequest>();
  const unusable: UnusableAlert[] = [];
  for (const [index, { status, labels, annotations, startsAt }] of alerts.entries()) {
    if (status !== "firing") continue;
    const [scope, caller] = [scopeOf(labels), await callerFor(sender, labels)];
    if (typeof scope === "string" || typeof caller === "string") {
      unusable.push({
        index,
        name: labels.alertname || "with no name",
        why: String(typeof scope === "string" ? scope : caller),
      });
      continue;
    }
    const words = [labels.alertname || "An alert", annotations?.summary].filter(Boolean).join(": ");
    const reason = mendedReason.parse(words);
    const target = JSON.stringify([caller.project, scope]);
    const request = byScope.get(target) ?? { caller, scope, reason, keys: [] };
    byScope.set(target, request);
    const firing = JSON.stringify([Object.entries(labels).toSorted(), Date.parse(startsAt)]);
    request.keys.push(`alertmanager:${createHash("sha256").update(firing).digest("hex")}`);
  }
  return { requests: [...byScope.values()], unusable };
}

/**
 * The hold that these firings led to, if every one of them has been seen before. It also renews their marks, so that
 * retention does not delete the mark of an alert that is still firing.
 */
async function earlierHold(executor: Executor, { keys }: HoldRequest): Promise<string | undefined> {
  const seen = await executor
    .update(alertMarks)
    .set({ markedAt: sql`now()` })
    .where(inArray(alertMarks.key, keys))
    .returning();
  return (seen.length === new Set(keys).size && seen[0]?.outcomeId) || undefined;
}

/** A hold on this scope that an alert placed, that has no end time, and that nobody has begun to release. */
async function standingHold(tx: Executor, scope: Scope): Promise<string | undefined> {
  const [hold] = await tx
    .select({ id: holds.id })
    .from(holds)
    .where(
      and(
        standsWhole,
        isNull(holds.endsAt),
        eq(holds.source, "alert"),
        sql`${holds.scope} = ${jsonParameter(scope)}::jsonb`,
      ),
    )
    .limit(1);
  return hold?.id;
}

async function holdFor(caller: Caller, request: HoldRequest): Promise<string> {
  const { scope, reason, keys } = request;
  const command = { name: "placeHoldForAlert", input: { scope, reason } };
  const holdId = await transactCommand(caller, "exclusive", command, async (unit) => {
    const outcomeId =
      (await earlierHold(unit.tx, request)) ??
      (await standingHold(unit.tx, scope)) ??
      (await insertHold(
        unit,
        { scope, reason, source: "alert", placedBy: refOf(caller.actor), endsAt: null },
        caller.arrivedAt,
      ));
    await unit.tx
      .insert(alertMarks)
      .values(keys.map((key) => ({ key, outcomeId, markedAt: sql`now()` })))
      .onConflictDoNothing();
    return outcomeId;
  });
  await beginSync(caller, holdId);
  return holdId;
}

/** A repeat is recognised first, without the hold lock, which would make every worker's report wait. */
async function holdOnce(caller: Caller, request: HoldRequest): Promise<string> {
  return (await caller.db.transaction((tx) => earlierHold(tx, request))) ?? holdFor(caller, request);
}

/**
 * A resolved alert releases nothing. Pausing an agent silences the alert about it, whether or not the cause is fixed.
 */
export async function receiveAlertmanager(
  sender: Caller,
  given: unknown,
): Promise<{ holdIds: string[]; ignored: string[] }> {
  // An idempotency key is ignored. Repeats are recognised by their firings, and one request may place several holds.
  const caller = { ...sender, idempotencyKey: undefined };
  const { alerts, truncatedAlerts } = checkOrder(caller, () => {
    authorise(caller, "operate");
    return parse(alertOperations.receiveAlertmanager.input, given);
  });
  const { requests, unusable } = await holdRequestsOf(caller, alerts);

  // Alertmanager shows nobody the answer that it gets, so each of these problems raises an alert of our own.
  const causes = new Set(unusable.map(({ name, why }) => `The labels of the alert ${name} give no scope: ${why}.`));
  if (typeof truncatedAlerts === "number" && truncatedAlerts > 0) {
    causes.add(
      "Alertmanager left alerts out of its request, so they paused nothing. Set max_alerts to 0 in its receiver.",
    );
  }
  for (const cause of causes) reportFailedOrder(caller, { cause });

  const ignored = unusable.map(({ index, why }) => `alerts.${index}.labels: ${why}`);
  if (requests.length === 0 && ignored[0]) throw alreadyReported(new ServiceError("invalid_input", ignored[0]));
  const holdIds: string[] = [];
  for (const request of requests)
    holdIds.push(await carryOutOrder(request.caller, request.scope, (by) => holdOnce(by, request)));
  return { holdIds, ignored };
}
