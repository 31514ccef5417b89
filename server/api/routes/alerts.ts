import { z } from "zod";
import { alertmanagerInput, receiveAlertmanager } from "@/lib/services/alerts/alertmanager";
import {
  addDestination,
  addDestinationInput,
  changeDestination,
  changeDestinationInput,
  destinationInput,
  listDestinations,
  removeDestination,
} from "@/lib/services/alerts/destinations";
import { listAlerts, listAlertsInput, listDeliveries, listDeliveriesInput } from "@/lib/services/alerts/list";
import { sendTestAlert } from "@/lib/services/alerts/send-test";
import { addedDestination, alert, alertHolds, delivery, destination } from "@/server/api/answers/alerts";
import { pageOf } from "@/server/api/answers/common";
import { route } from "@/server/api/shared/route";
import { createRouter } from "@/server/api/shared/router";

export const alertRoutes = createRouter();

const all = "/alert-destinations";
const one = `${all}/{destinationId}`;

route(
  alertRoutes,
  {
    method: "get",
    path: "/alerts",
    summary: "List alerts, newest first",
    input: listAlertsInput,
    answer: pageOf(alert),
  },
  listAlerts,
);
route(
  alertRoutes,
  {
    method: "get",
    path: "/alert-deliveries",
    summary: "Read the delivery log",
    input: listDeliveriesInput,
    answer: pageOf(delivery),
  },
  listDeliveries,
);
route(
  alertRoutes,
  { method: "get", path: all, summary: "List destinations", input: z.object({}), answer: pageOf(destination) },
  listDestinations,
);
route(
  alertRoutes,
  {
    method: "post",
    path: all,
    summary: "Add a destination",
    input: addDestinationInput,
    status: 201,
    answer: addedDestination,
  },
  addDestination,
);
route(
  alertRoutes,
  { method: "patch", path: one, summary: "Change a destination", input: changeDestinationInput, answer: destination },
  changeDestination,
);
route(
  alertRoutes,
  { method: "delete", path: one, summary: "Remove a destination", input: destinationInput, answer: destination },
  removeDestination,
);
route(
  alertRoutes,
  { method: "post", path: `${one}/test`, summary: "Send a test alert", input: destinationInput, answer: delivery },
  sendTestAlert,
);
route(
  alertRoutes,
  {
    method: "post",
    path: "/alertmanager",
    summary: "Place holds for Alertmanager's firing alerts",
    input: alertmanagerInput,
    answer: alertHolds,
  },
  receiveAlertmanager,
);
