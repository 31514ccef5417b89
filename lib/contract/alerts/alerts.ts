import { z } from "zod";
import { actor, count, ms, openCode, pageOf, time, uuid } from "@/lib/contract/shared/answers";
import {
  actorName,
  expected,
  id,
  nothing,
  optionalReason,
  pageLimit,
  text,
  timeCursor,
} from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";
import { alertKinds, destinationKinds } from "./codes";

const alert = z
  .object({
    id: uuid,
    kind: openCode([...alertKinds, "test"], "What happened."),
    project: z.string(),
    title: z.string(),
    message: z
      .string()
      .describe("What its first occurrence said. If that was under a hold, a last line says who paused what, and why."),
    count: count.describe("How many occurrences it stands for."),
    agents: z.array(z.string()).describe("The first few."),
    runIds: z.array(uuid).describe("The first few."),
    holdIds: z.array(uuid).describe("The first few."),
    url: z.string(),
    createdAt: time,
  })
  .meta({ id: "Alert" });
export type AlertView = z.infer<typeof alert>;

const destination = z
  .object({
    id: uuid,
    name: z.string(),
    kind: z.enum(destinationKinds),
    host: z.string().describe("The rest of the URL may be a secret, and is never shown."),
    alertKinds: z
      .array(openCode(alertKinds, "A kind of alert."))
      .nullable()
      .describe(
        "Null means every kind but `hold_placed` and `hold_released`, including those that later versions add.",
      ),
    disabled: z
      .object({ at: time, reason: z.string() })
      .nullable()
      .describe("Set once its receiver has answered 410. It then gets no alerts until it is enabled."),
    createdAt: time,
    createdBy: actor,
  })
  .meta({ id: "AlertDestination" });
export type DestinationView = z.infer<typeof destination>;

const attempt = z.object({
  at: time,
  durationMs: ms,
  httpStatus: z.int().nullable().describe("Null if there was no answer."),
  error: z.string().nullable().describe("Why it failed, with Slack's own reason if Slack gave one."),
});
export type Attempt = z.infer<typeof attempt>;

const delivery = z
  .object({
    id: uuid,
    alertId: uuid.nullable().describe("Null for a test."),
    title: z.string(),
    destinationId: uuid,
    destinationName: z.string(),
    status: z.enum(["pending", "delivered", "failed"]),
    attempts: z.array(attempt),
    nextAttemptAt: time.nullable(),
    createdAt: time,
  })
  .meta({ id: "AlertDelivery" });
export type DeliveryView = z.infer<typeof delivery>;
export type DeliveryStatus = DeliveryView["status"];

/** The service also checks where it points, which takes Node's own modules. */
export const destinationUrl = text(2000).trim();

const wantedKinds = z.array(z.enum(alertKinds)).min(1, "must name at least one kind").max(50).nullish();
const oneDestination = z.strictObject({ destinationId: id });
const page = z.object({ cursor: timeCursor, limit: pageLimit(20, 200) });

const strings = z.record(z.string(), z.string());

const incomingAlert = z.object({
  status: z.enum(["firing", "resolved"]),
  labels: strings,
  annotations: strings.nullish(),
  startsAt: z.iso.datetime({ offset: true, error: "must be an ISO 8601 time with its zone" }),
});
export type IncomingAlert = z.output<typeof incomingAlert>;

export const alertOperations = {
  listAlerts: { route: "GET /alerts", summary: "List alerts, newest first", input: page, answer: pageOf(alert) },
  listDeliveries: {
    route: "GET /alert-deliveries",
    summary: "Read the delivery log",
    input: page.extend({ destinationId: id.optional() }),
    answer: pageOf(delivery),
  },
  listDestinations: {
    route: "GET /alert-destinations",
    summary: "List destinations",
    input: nothing,
    answer: pageOf(destination),
  },
  addDestination: {
    route: "POST /alert-destinations",
    summary: "Add a destination",
    input: z.strictObject({
      name: actorName,
      kind: z.enum(destinationKinds),
      url: destinationUrl,
      alertKinds: wantedKinds,
      reason: optionalReason,
    }),
    answer: z.object({ ...destination.shape, secret: z.string().nullable() }),
    status: 201,
  },
  changeDestination: {
    route: "PATCH /alert-destinations/{destinationId}",
    summary: "Change a destination",
    input: oneDestination.extend({
      name: actorName.optional(),
      url: destinationUrl.optional(),
      expected: expected({ name: z.string(), alertKinds: destination.shape.alertKinds }),
      alertKinds: wantedKinds,
      reason: optionalReason,
    }),
    answer: destination,
  },
  enableDestination: {
    route: "POST /alert-destinations/{destinationId}/enable",
    summary: "Enable a destination that was disabled",
    input: oneDestination.extend({ reason: optionalReason }),
    answer: destination,
  },
  removeDestination: {
    route: "DELETE /alert-destinations/{destinationId}",
    summary: "Remove a destination",
    input: oneDestination,
    answer: destination,
  },
  sendTestAlert: {
    route: "POST /alert-destinations/{destinationId}/test",
    summary: "Send a test alert",
    input: oneDestination,
    answer: delivery,
  },
  receiveAlertmanager: {
    route: "POST /alertmanager",
    summary: "Place holds for Alertmanager's firing alerts",
    // Not strict: Alertmanager sends more fields than these, and may add others.
    input: z.object({
      alerts: z.array(incomingAlert).max(10_000),
      // This is a count, but a bad value is no reason to refuse the alerts that did come.
      truncatedAlerts: z.unknown().optional(),
    }),
    answer: z.object({ holdIds: z.array(uuid), ignored: z.array(z.string()) }),
  },
} satisfies Operations;
