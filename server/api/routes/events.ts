import { z } from "zod";
import { listEvents, listEventsInput } from "@/lib/services/engine/events/list";
import { pageOf } from "@/server/api/answers/common";
import { event } from "@/server/api/answers/events";
import { route, streamRoute } from "@/server/api/shared/route";
import { createRouter } from "@/server/api/shared/router";
import { streamEvents } from "@/server/api/streams/events";
import { streamLive } from "@/server/api/streams/live";

export const eventRoutes = createRouter();

streamRoute(
  eventRoutes,
  { path: "/events", summary: "Follow every event; resumes from Last-Event-ID", input: z.object({}), answer: event },
  streamEvents,
);
streamRoute(
  eventRoutes,
  { path: "/live", summary: "Learn when anything has changed", input: z.object({}) },
  streamLive,
);
route(
  eventRoutes,
  {
    method: "get",
    path: "/runs/{runId}/events",
    summary: "List a run's events, oldest first",
    input: listEventsInput,
    answer: pageOf(event),
  },
  listEvents,
);
route(
  eventRoutes,
  {
    method: "get",
    path: "/holds/{holdId}/events",
    summary: "List a hold's events, oldest first",
    input: listEventsInput,
    answer: pageOf(event),
  },
  listEvents,
);
