import { withDeployment } from "@/bench/harness/deployment";
import { type Figure, latencyFigures, type Measure, percentile } from "@/bench/harness/measure";
import { past, seedPast } from "@/bench/harness/past";
import { pollUntil } from "@/bench/harness/poll";
import { sized } from "@/bench/harness/quick";
import { renewReport } from "@/lib/services/assurance/reviews/reports";
import { findHold } from "@/lib/services/engine/queries/holds";
import { createDatabase } from "@/test/support/database";

const REQUESTS = sized(20, 2);
const DRAWINGS = sized(3, 1);
const LIVE_RUNS = sized(100, 5);
const SLOWEST_SHOWN = 10;

async function timesOf(count: number, work: () => Promise<unknown>): Promise<number[]> {
  await work();
  const samplesMs: number[] = [];
  while (samplesMs.length < count) {
    const startedAt = performance.now();
    await work();
    samplesMs.push(performance.now() - startedAt);
  }
  return samplesMs;
}

/** What the pages ask for. Searches and filters that find nothing are the worst case, as they must read everything. */
const runParts = ["", "/events", "/effects", "/checkpoints", "/pauses", "/leases", "/messages", "/stray-writes"];
const runFilters = ["", "status=killed", "status=failed", "status=paused", "agent=absent", "label=a=b", "q=absent"];
const paths = [
  "/dashboard/overview",
  ...runFilters.map((filter) => `/runs?${filter}`),
  ...["", "agent=past", "label=a=b", "q=absent"].map((filter) => `/dashboard/fleet?${filter}`),
  ...runParts.flatMap((part) => [`/runs/{live}${part}`, `/runs/{finished}${part}`]),
  ...["/runs/{live}/recovery", "/runs/{live}/checkpoints/1", "/runs?parentId={live}"],
  ...["/holds?standing=true", "/holds?standing=false", "/dashboard/resume-preview?holdIds={standing}"],
  ...["{standing}", "{small}", "{large}"].flatMap((hold) => [`/dashboard/holds/${hold}`, `/holds/${hold}/review`]),
  ...["/history", "/history?q=absent", "/history?agent=absent&finding=lease_lost", "/dashboard/history-choices"],
  ...["/follow-ups", "/agents", "/agents/past", "/agents/long-call", "/workers", "/fleet"],
  ...["/trust", "/trust/long-call", "/failed-resumes", "/drills", "/drill-schedules"],
  ...["/alerts", "/alert-deliveries", "/audit", "/dashboard/audit-choices", "/tokens", "/members"],
];

export const pages: Measure = {
  name: "pages",
  async run(kind) {
    const database = await createDatabase(kind);
    const db = await database.open();
    const { largeId, smallId, runId } = await seedPast(db);
    const draw = () => db.transaction(async (tx) => renewReport(tx, await findHold(tx, largeId)));
    const drawingsMs = await timesOf(DRAWINGS, draw);
    await db.close();

    return withDeployment({ database, dashboard: false }, async ({ server, client, addWorker, startRuns }) => {
      await addWorker();
      const [live = ""] = await startRuns(LIVE_RUNS, "long-call");
      await pollUntil("a checkpoint", 50, async () => (await client.get(live)).inFlight.length > 0);
      const standing = (await client.pause({ all: true })).id;
      const ids: Record<string, string> = { live, finished: runId, standing, small: smallId, large: largeId };

      async function get(path: string): Promise<void> {
        const address = `${server.url}/api/v1${path.replace(/\{(\w+)\}/, (_, name: string) => ids[name] ?? "")}`;
        const response = await fetch(address, { headers: { authorization: `Bearer ${server.token}` } });
        const text = await response.text();
        if (!response.ok) throw new Error(`${path} answered ${response.status}: ${text}`);
      }
      const figures: Figure[] = [];
      for (const path of paths) {
        const value = percentile(await timesOf(REQUESTS, () => get(path)), 95);
        figures.push({ what: `GET ${path}, p95`, value, unit: "ms", samples: REQUESTS, target: { atMost: 200 } });
      }
      figures.sort((a, b) => b.value - a.value);
      const rest = figures
        .slice(SLOWEST_SHOWN, SLOWEST_SHOWN + 1)
        .map((figure) => ({ ...figure, what: `the slowest of ${paths.length - SLOWEST_SHOWN} other queries, p95` }));
      return [
        ...figures.slice(0, SLOWEST_SHOWN),
        ...rest,
        ...latencyFigures(`drawing the report of ${past.largeHold} runs, in the background`, drawingsMs),
      ];
    });
  },
};
