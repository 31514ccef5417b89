import { OutageWatch, type Pace } from "@/lib/services/outages/watch";
import type { Job } from "./runner";

const usual: Pace = { restMs: 100, lateMs: 150, heartbeatMs: 1000 };
/** A drill holds each phase to its share, which can be a small part of a second. */
const close: Pace = { restMs: 25, lateMs: 50, heartbeatMs: 200 };

export function outagesJob(isDrilling: () => boolean): Job {
  const watch = new OutageWatch();
  const job: Job = {
    name: "note outages",
    everyMs: usual.restMs,
    async run(services) {
      const pace = isDrilling() ? close : usual;
      job.everyMs = pace.restMs;
      await watch.look(services, pace);
    },
  };
  return job;
}
