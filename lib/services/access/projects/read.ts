import { workers } from "@/db/schema";
import type { Project, ProjectSummary, ProjectsOverview } from "@/lib/contract/access/projects";
import { readOverview } from "@/lib/services/engine/dashboard/overview";
import { viewStandingEverywhere } from "@/lib/services/engine/holds/read";
import { isConnected } from "@/lib/services/engine/queries/workers";
import { authorise, callerInEachProject } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import type { Page } from "@/sdk/src/protocol";

export function viewProject({ project, actor, projectUrl }: Caller): Project {
  return { name: project, role: actor.role, url: projectUrl };
}

/** Every role may ask, so that a token can find out where it acts. */
export async function listProjects(caller: Caller): Promise<Page<Project>> {
  return { items: (await callerInEachProject(caller)).map(viewProject), nextCursor: null };
}

export async function getProjectsOverview(caller: Caller): Promise<ProjectsOverview> {
  authorise(caller, "read");
  const projects: ProjectSummary[] = [];
  // One at a time, so that a long list cannot take every connection from a Pause.
  for (const each of await callerInEachProject(caller)) {
    const { counts, attachedRuns, pausedInDoubt, repeatingRuns, attention, standingHolds } = await readOverview(
      each,
      0,
    );
    const connected = await each.db.orm.$count(workers, isConnected);
    const figures = {
      counts,
      attachedRuns,
      pausedInDoubt,
      repeatingRuns,
      standingHolds,
      needsAttention: attention.total,
      workers: connected,
    };
    projects.push({ ...viewProject(each), ...figures });
  }
  return { projects, holds: await viewStandingEverywhere(caller) };
}
