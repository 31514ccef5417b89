import { accessJobs } from "@/lib/services/access/jobs";
import { alertJobs } from "@/lib/services/alerts/jobs";
import { drillJobs, reportsJob } from "@/lib/services/assurance/jobs";
import { engineJobs } from "@/lib/services/engine/jobs";
import { vacuumJob } from "@/lib/services/upkeep/jobs";
import type { Job } from "@/server/shared/run-job";

export const jobs: Job[] = [...engineJobs, ...drillJobs, ...alertJobs, ...accessJobs, reportsJob, vacuumJob];
