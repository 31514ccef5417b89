/** Joins the areas into the services and jobs of a process. */
import { bindToProject } from "@/db/bind-to-project";
import { readAddedProjects } from "@/db/project-schemas";
import { DEFAULT_PROJECT } from "@/lib/contract/shared/codes";
import { prefixOf } from "@/lib/domain/shared/project-path";
import { accessJobs } from "@/lib/services/access/jobs";
import { AlertBacklog } from "@/lib/services/alerts/backlog";
import { reportFailedOrder, reportOrderError } from "@/lib/services/alerts/failed-orders";
import { alertJobs } from "@/lib/services/alerts/jobs";
import { takeOverFromDrill } from "@/lib/services/assurance/drills/take-over";
import { forecastNewPauses } from "@/lib/services/assurance/forecast/new-pauses";
import { assuranceJobs, isDrillTimingPause } from "@/lib/services/assurance/jobs";
import { createDispatch } from "@/lib/services/engine/dispatch/connections";
import { engineJobs, engineServerJobs } from "@/lib/services/engine/jobs";
import { RuleBook } from "@/lib/services/engine/queries/rule-book";
import { RunVersions } from "@/lib/services/engine/sessions/run-versions";
import type { EngineHooks } from "@/lib/services/engine/transaction/hooks";
import { type Projects, type Services, topicIn } from "@/lib/services/shared/context";
import type { Job } from "@/lib/services/shared/job";
import { Traffic } from "@/lib/services/shared/traffic";
import { upkeepJobs, vacuumJob } from "@/lib/services/upkeep/jobs";

const hooks: EngineHooks = {
  runsSettled: forecastNewPauses,
  holdEndChanging: takeOverFromDrill,
  wantsShortStallsNoted: isDrillTimingPause,
  orderFailed: reportOrderError,
  orderStuck: reportFailedOrder,
};

interface Process extends Pick<Services, "db" | "log" | "publicUrl" | "workerTimeoutMs" | "retention"> {
  wake(topics: readonly string[]): void;
}

/** Gives the services of the project `default`, whose `projects` leads to the others. */
export function createServices(given: Process): Services {
  const traffic = new Traffic(given.db.poolSize);
  // A project is never removed or renamed, so one that has been found need not be looked for again.
  const opened = new Map<string, Services>();

  function open(project: string): Services {
    const known = opened.get(project);
    if (known) return known;
    const db = bindToProject(given.db, project);
    const services: Services = {
      ...given,
      project,
      projects,
      db,
      projectUrl: given.publicUrl + prefixOf(project),
      wake: (topics) => given.wake(topics.map((topic) => topicIn(project, topic))),
      hooks,
      traffic,
      dispatch: createDispatch(),
      streamReaders: new Set(),
      runVersions: new RunVersions(db),
      ruleBook: new RuleBook(),
      placingTrips: new Map(),
      forecastProfiles: new Map(),
      alertBacklog: new AlertBacklog(),
    };
    opened.set(project, services);
    return services;
  }

  const projects: Projects = {
    list: async (executor = given.db.orm) => [DEFAULT_PROJECT, ...(await readAddedProjects(executor))].map(open),
    find: async (name) => opened.get(name) ?? (await projects.list()).find(({ project }) => project === name),
  };
  return open(DEFAULT_PROJECT);
}

/** The jobs that a process runs once, whatever its projects. */
export function serverJobs(): Job[] {
  return [...engineServerJobs(), ...accessJobs, vacuumJob];
}

/** The jobs that it runs for each project. A job may keep state, so each project needs its own. */
export function projectJobs(): Job[] {
  return [...engineJobs(), ...assuranceJobs(), ...alertJobs(), ...upkeepJobs()];
}
