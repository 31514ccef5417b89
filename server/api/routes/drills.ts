import { z } from "zod";
import { createSchedule, createScheduleInput } from "@/lib/services/assurance/drill-schedules/create";
import { deleteSchedule } from "@/lib/services/assurance/drill-schedules/delete";
import { editSchedule, editScheduleInput } from "@/lib/services/assurance/drill-schedules/edit";
import {
  listSchedules,
  listSchedulesInput,
  previewSchedule,
  previewScheduleInput,
  scheduleInput,
} from "@/lib/services/assurance/drill-schedules/read";
import { getDrill, getDrillInput, listDrills, listDrillsInput } from "@/lib/services/assurance/drills/read";
import { startDrill, startDrillInput } from "@/lib/services/assurance/drills/start";
import { stopDrill, stopDrillInput } from "@/lib/services/assurance/drills/stop";
import { pageOf, uuid } from "@/server/api/answers/common";
import { drill, drillSchedule, timingPreview } from "@/server/api/answers/drills";
import { route } from "@/server/api/shared/route";
import { createRouter } from "@/server/api/shared/router";

export const drillRoutes = createRouter();

route(
  drillRoutes,
  { method: "post", path: "/drills", summary: "Start a drill", input: startDrillInput, answer: drill, status: 201 },
  startDrill,
);
route(
  drillRoutes,
  {
    method: "get",
    path: "/drills",
    summary: "List drills, newest first",
    input: listDrillsInput,
    answer: pageOf(drill),
  },
  listDrills,
);
route(
  drillRoutes,
  {
    method: "get",
    path: "/drills/{drillId}",
    summary: "Get a drill and its checks",
    input: getDrillInput,
    answer: drill,
  },
  getDrill,
);
route(
  drillRoutes,
  { method: "post", path: "/drills/{drillId}/stop", summary: "Stop a drill", input: stopDrillInput, answer: drill },
  stopDrill,
);
route(
  drillRoutes,
  {
    method: "post",
    path: "/drill-schedules",
    summary: "Schedule drills",
    input: createScheduleInput,
    answer: drillSchedule,
    status: 201,
  },
  createSchedule,
);
route(
  drillRoutes,
  {
    method: "get",
    path: "/drill-schedules",
    summary: "List drill schedules",
    input: listSchedulesInput,
    answer: pageOf(drillSchedule),
  },
  listSchedules,
);
route(
  drillRoutes,
  {
    method: "post",
    path: "/drill-schedules/preview",
    summary: "Put a schedule into words, with its next five times",
    input: previewScheduleInput,
    answer: timingPreview,
  },
  previewSchedule,
);
route(
  drillRoutes,
  {
    method: "patch",
    path: "/drill-schedules/{scheduleId}",
    summary: "Change or suspend a schedule",
    input: editScheduleInput,
    answer: drillSchedule,
  },
  editSchedule,
);
route(
  drillRoutes,
  {
    method: "delete",
    path: "/drill-schedules/{scheduleId}",
    summary: "Delete a schedule",
    input: scheduleInput,
    answer: z.object({ id: uuid }),
  },
  deleteSchedule,
);
