import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { packageRoot } from "@/lib/package-root";
import { fleetSummaryInput, getFleetSummary } from "@/lib/services/engine/dashboard/fleet";
import { getHoldProgress } from "@/lib/services/engine/dashboard/hold-progress";
import { getOverview } from "@/lib/services/engine/dashboard/overview";
import { previewResume, resumePreviewInput } from "@/lib/services/engine/dashboard/resume-preview";
import { holdInput } from "@/lib/services/engine/holds/read";
import { ServiceError } from "@/lib/services/shared/errors";
import { refusals } from "@/server/api/shared/openapi";
import { route } from "@/server/api/shared/route";
import { createRouter } from "@/server/api/shared/router";

export const dashboardRoutes = createRouter();

function page(path: string, what: string, input: z.ZodObject) {
  return {
    method: "get",
    path: `/dashboard${path}`,
    summary: `For the dashboard, and may change: ${what}`,
    input,
  } as const;
}

route(dashboardRoutes, page("/overview", "counts, holds and what needs attention", z.object({})), getOverview);
route(dashboardRoutes, page("/fleet", "runs counted by state and agent", fleetSummaryInput), getFleetSummary);
route(dashboardRoutes, page("/holds/{holdId}", "a hold and its slowest runs", holdInput), getHoldProgress);
route(dashboardRoutes, page("/resume-preview", "what a resume would start", resumePreviewInput), previewResume);

dashboardRoutes.openapi(
  {
    method: "get",
    path: "/sdk.tgz",
    summary: "Download the SDK that matches this server, for `npm install`",
    responses: { 200: { description: "An npm tarball" }, ...refusals },
  },
  async (c) => {
    const tarball = await readFile(join(packageRoot, "dist/pausepoint-sdk.tgz")).catch(() => {
      throw new ServiceError("not_found", "The SDK has not been packed. Run `npm run build` on the server.");
    });
    return c.body(tarball, 200, { "content-type": "application/gzip" });
  },
);
