import { z } from "zod";
import { forecastInput, forecastScopes } from "@/lib/services/assurance/forecast/get";
import {
  listFailedResumes,
  listFailedResumesInput,
  resolveFailedResume,
  resolveFailedResumeInput,
} from "@/lib/services/assurance/trust/failed-resumes";
import { agentTrustInput, getAgentTrust, getTrust, trustInput } from "@/lib/services/assurance/trust/get";
import { count, pageOf } from "@/server/api/answers/common";
import { agentTrustDetail, failedResume, forecast, trust } from "@/server/api/answers/trust";
import { route } from "@/server/api/shared/route";
import { createRouter } from "@/server/api/shared/router";

export const trustRoutes = createRouter();

route(
  trustRoutes,
  {
    method: "get",
    path: "/trust",
    summary: "Get each agent's verdict, and the fleet's",
    input: trustInput,
    answer: trust,
  },
  getTrust,
);
route(
  trustRoutes,
  {
    method: "get",
    path: "/trust/{agent}",
    summary: "Get one agent's verdict and figures",
    input: agentTrustInput,
    answer: agentTrustDetail,
  },
  getAgentTrust,
);
route(
  trustRoutes,
  {
    method: "get",
    path: "/failed-resumes",
    summary: "List failed resumes, newest first",
    input: listFailedResumesInput,
    answer: pageOf(failedResume),
  },
  listFailedResumes,
);
route(
  trustRoutes,
  {
    method: "post",
    path: "/failed-resumes/{failureId}/resolve",
    summary: "Say what was done about a failed resume",
    input: resolveFailedResumeInput,
    answer: z.object({ resolved: count }),
  },
  resolveFailedResume,
);
route(
  trustRoutes,
  {
    method: "post",
    path: "/forecasts",
    summary: "Forecast how long a pause would take; changes nothing",
    input: forecastInput,
    answer: z.object({ items: z.array(forecast.nullable()) }),
  },
  forecastScopes,
);
