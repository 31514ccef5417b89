import { forgetOldAttempts } from "@/lib/services/access/auth/attempts";
import type { Job } from "@/lib/services/shared/job";

export const accessJobs: Job[] = [
  { name: "forget old sign-in attempts", everyMs: 15 * 60_000, run: forgetOldAttempts },
];
