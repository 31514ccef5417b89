import type { Job } from "./runner";
import { vacuumJob } from "./vacuum";

export const jobs: Job[] = [vacuumJob];
