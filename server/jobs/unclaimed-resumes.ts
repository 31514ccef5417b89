import { Presence } from "@/lib/domain/presence";
import { WorkerAbsence } from "@/lib/domain/trust/worker-absence";
import { reviewUnclaimedResumes } from "@/lib/services/trust/unclaimed-resumes";
import type { Job } from "./runner";

const EVERY_MS = 1000;
/** A gap of more than this between two passes is an outage. */
const OUTAGE_MS = EVERY_MS + 2000;

export function unclaimedResumesJob(): Job {
  const presence = new Presence(OUTAGE_MS);
  const absence = new WorkerAbsence();
  return {
    name: "review unclaimed resumes",
    everyMs: EVERY_MS,
    run: (services) => reviewUnclaimedResumes(services, presence, absence),
  };
}
