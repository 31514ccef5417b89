/** The whole HTTP API. It loads zod, so the browser and the operator's commands import only types from here. */

import { z } from "zod";
import { auditOperations } from "./access/audit";
import { projectOperations } from "./access/projects";
import { teamOperations } from "./access/team";
import { tokenOperations } from "./access/tokens";
import { alertOperations } from "./alerts/alerts";
import { calendarOperations } from "./assurance/drill-calendar";
import { scheduleOperations } from "./assurance/drill-schedules";
import { drillEventData, drillOperations } from "./assurance/drills";
import { historyOperations } from "./assurance/history";
import { reviewOperations } from "./assurance/reviews";
import { trustOperations } from "./assurance/trust";
import { dashboardOperations } from "./engine/dashboard";
import { effectOperations } from "./engine/effects";
import { engineEventData, eventOperations } from "./engine/events";
import { fleetOperations } from "./engine/fleet";
import { holdOperations } from "./engine/holds";
import { messageOperations } from "./engine/messages";
import { pauseOperations } from "./engine/pauses";
import { ruleOperations } from "./engine/rules";
import { runPartOperations } from "./engine/run-parts";
import { runOperations } from "./engine/runs";
import { sessionOperations } from "./engine/sessions";
import { storyOperations } from "./engine/story";
import { streamOperations } from "./engine/streams";
import { timelineOperations } from "./engine/timeline";
import { priceOperations, usageOperations } from "./engine/usage";
import { workerProtocolOperations } from "./engine/worker-protocol";
import { editOperations } from "./shared/edits";
import { diagnosticsOperations } from "./upkeep/diagnostics";
import { storageOperations } from "./upkeep/storage";

export const operations = {
  ...workerProtocolOperations,
  ...sessionOperations,
  ...runOperations,
  ...holdOperations,
  ...ruleOperations,
  ...usageOperations,
  ...priceOperations,
  ...effectOperations,
  ...messageOperations,
  ...pauseOperations,
  ...runPartOperations,
  ...eventOperations,
  ...storyOperations,
  ...streamOperations,
  ...fleetOperations,
  ...dashboardOperations,
  ...timelineOperations,
  ...drillOperations,
  ...scheduleOperations,
  ...calendarOperations,
  ...trustOperations,
  ...historyOperations,
  ...reviewOperations,
  ...alertOperations,
  ...storageOperations,
  ...projectOperations,
  ...diagnosticsOperations,
  ...tokenOperations,
  ...teamOperations,
  ...auditOperations,
  ...editOperations,
};

export const eventData = z
  .object({ ...engineEventData.shape, ...drillEventData.shape })
  .partial()
  .meta({ id: "EventData", description: "Has a property for each type of event, which describes that type's `data`." });

type Contract = typeof operations;

export type OperationName = keyof Contract;

/** The operations whose answer is one JSON document, not a stream or a file. */
export type JsonOperationName = {
  [Name in OperationName]: Contract[Name] extends { contentType: string } ? never : Name;
}[OperationName];

/** What a caller sends: the path's parameters and the other fields, in one object. */
export type InputOf<Name extends OperationName> = z.input<Contract[Name]["input"]>;

export type AnswerOf<Name extends OperationName> = z.output<Contract[Name]["answer"]>;
