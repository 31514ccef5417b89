import { z } from "zod";
import { attachedRuns } from "@/lib/contract/engine/fleet";
import { hold } from "@/lib/contract/engine/holds";
import { statusCounts } from "@/lib/contract/engine/runs";
import { count, pageOf } from "@/lib/contract/shared/answers";
import { roles } from "@/lib/contract/shared/codes";
import { nothing, optionalReason, projectName } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";

export const MAX_PROJECTS = 50;

const project = z
  .object({
    name: z.string(),
    role: z.enum(roles).describe("Your role in it."),
    url: z.string().describe("The address of its pages."),
  })
  .meta({ id: "Project" });
export type Project = z.infer<typeof project>;

const projectSummary = project.extend({
  counts: statusCounts,
  attachedRuns,
  pausedInDoubt: count,
  repeatingRuns: count,
  needsAttention: count,
  workers: count.describe("Connected workers."),
  standingHolds: count,
});
export type ProjectSummary = z.infer<typeof projectSummary>;

const projectsOverview = z.object({
  projects: z.array(projectSummary),
  holds: z.array(hold).describe("The newest standing holds on all projects."),
});
export type ProjectsOverview = z.infer<typeof projectsOverview>;

const upgrade = z.object({
  finished: z.boolean().describe("False while the database is still kept fit for replicas of the version before."),
  olderReplicas: z.boolean().describe("Whether such a replica is connected to the database now."),
});
export type Upgrade = z.infer<typeof upgrade>;

export const projectOperations = {
  createProject: {
    route: "POST /projects",
    summary: "Create a project",
    input: z.strictObject({ name: projectName, reason: optionalReason }),
    answer: project,
    status: 201,
  },
  listProjects: {
    route: "GET /projects",
    summary: "List the projects that you have a role in",
    input: nothing,
    answer: pageOf(project),
  },
  getProjectsOverview: {
    route: "GET /dashboard/projects",
    summary: "Sum up each project that you may see",
    input: nothing,
    answer: projectsOverview,
    internal: true,
  },
  getUpgrade: {
    route: "GET /upgrade",
    summary: "Say whether an upgrade awaits its second step",
    input: nothing,
    answer: upgrade,
  },
  finishUpgrade: {
    route: "POST /upgrade/finish",
    summary: "Take an upgrade's second step, which shuts out older replicas",
    input: z.strictObject({ reason: optionalReason }),
    answer: upgrade,
  },
} satisfies Operations;
