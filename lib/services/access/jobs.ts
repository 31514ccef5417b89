import { forgetOldAttempts } from "@/lib/services/access/auth/attempts";
import { forgetOldOpenings } from "@/lib/services/engine/payloads/openings";
import type { Job } from "@/server/shared/run-job";

const everyMs = 15 * 60_000;

export const accessJobs: Job[] = [
  { name: "forget old sign-in attempts", everyMs, run: forgetOldAttempts },
  { name: "forget old openings", everyMs, run: forgetOldOpenings },
];
