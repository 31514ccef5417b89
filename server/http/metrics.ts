import type { Handler } from "hono";
import { Counter, collectDefaultMetrics, Gauge, Registry } from "prom-client";
import { callerIn, callerInEachProject } from "@/lib/services/shared/authorise";
import { ServiceError } from "@/lib/services/shared/errors";
import { readMetrics } from "@/lib/services/upkeep/metrics";
import { projectNamedBy } from "@/server/api/shared/project";
import type { ServerContext } from "@/server/shared/context";

export function serveMetrics({ authenticate, services }: ServerContext): Handler {
  // The process's own metrics are set up at the first scrape, because collecting them keeps sampling the event loop.
  let ofProcess: Registry | undefined;
  return async (c) => {
    const identity = await authenticate(c.req.raw.headers);
    if (!identity) throw new ServiceError("unauthenticated", "Send a viewer's token as `Authorization: Bearer TOKEN`.");
    const project = projectNamedBy(c.req);
    const caller = await callerIn(services, identity, project);
    const ofFleet = new Registry();
    const metrics = await readMetrics(project ? [caller] : await callerInEachProject(caller));
    for (const { name, help, isCounter, samples } of metrics) {
      const labelNames = Object.keys(samples.at(-1) ?? { agent: "" }).filter((label) => label !== "value");
      const about = { name: `pausepoint_${name}`, help, labelNames, registers: [ofFleet] };
      const metric = isCounter ? new Counter(about) : new Gauge(about);
      // The registry is new at each scrape, so each series rises from zero to its value.
      for (const { value, ...labels } of samples) metric.inc(labels, value);
    }
    const disk = services.db.readDisk();
    const help = "Free space on the embedded database's disk";
    const diskFree = new Gauge({ name: "pausepoint_disk_free_bytes", help, registers: [ofFleet] });
    // A gauge without labels starts at 0, which would read as a full disk.
    if (disk) diskFree.set(disk.freeBytes);
    else diskFree.remove();
    if (!ofProcess) {
      ofProcess = new Registry();
      collectDefaultMetrics({ register: ofProcess });
      // These are gauges with the names of counters, which Prometheus' linter rejects. Each is only the sum of another
      // metric, so nothing is lost.
      for (const kind of ["handles", "requests", "resources"])
        ofProcess.removeSingleMetric(`nodejs_active_${kind}_total`);
    }
    const text = await Registry.merge([ofFleet, ofProcess]).metrics();
    return c.body(text, 200, { "content-type": ofFleet.contentType, "cache-control": "no-store" });
  };
}
