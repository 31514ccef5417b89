import { forgetOldAttempts } from "@/lib/services/auth/attempts";
import { forgetOldOpenings } from "@/lib/services/payloads/openings";
import type { Job } from "./runner";

const everyMs = 15 * 60_000;

export const accessJobs: Job[] = [
  { name: "forget old sign-in attempts", everyMs, run: forgetOldAttempts },
  { name: "forget old openings", everyMs, run: forgetOldOpenings },
];
