import { alertJobs } from "./alerts";
import { accessJobs } from "./access";
import { engineJobs } from "./engine";
import type { Job } from "./runner";
import { vacuumJob } from "./vacuum";

export const jobs: Job[] = [...engineJobs, ...alertJobs, ...accessJobs, vacuumJob];
