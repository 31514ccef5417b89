import { reportKeeper } from "@/lib/services/reviews/keep-reports";
import type { Job } from "./runner";

export const reportsJob: Job = { name: "report on holds", everyMs: 1000, canWait: true, run: reportKeeper() };
