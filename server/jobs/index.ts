import { accessJobs } from "./access";
import { alertJobs } from "./alerts";
import { drillJobs } from "./drills";
import { engineJobs } from "./engine";
import { reportsJob } from "./reports";
import type { Job } from "./runner";
import { vacuumJob } from "./vacuum";

export const jobs: Job[] = [...engineJobs, ...drillJobs, ...alertJobs, ...accessJobs, reportsJob, vacuumJob];
