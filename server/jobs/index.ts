import { accessJobs } from "./access";
import { alertJobs } from "./alerts";
import { engineJobs } from "./engine";
import { reportsJob } from "./reports";
import type { Job } from "./runner";
import { vacuumJob } from "./vacuum";

export const jobs: Job[] = [...engineJobs, ...alertJobs, ...accessJobs, reportsJob, vacuumJob];
