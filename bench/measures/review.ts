import { type Figure, latencyFigures, type Measure } from "@/bench/harness/measure";
import { past, seedPast } from "@/bench/harness/past";
import { sized } from "@/bench/harness/quick";
import { withRig } from "@/bench/harness/rig";
import { findHold } from "@/lib/services/holds/find";
import { renewReport } from "@/lib/services/reviews/reports";
import { createDatabase } from "@/test/support/database";

const REQUESTS = sized(20, 2);
const DRAWINGS = sized(5, 1);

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

export const review: Measure = {
  name: "review",
  async run(kind) {
    const database = await createDatabase(kind);
    const db = await database.open();
    const { largeId, smallId } = await seedPast(db);
    const draw = () => db.transaction(async (tx) => renewReport(tx, await findHold(tx, largeId)));
    const figures: Figure[] = latencyFigures(
      `drawing the report of ${past.largeHold} runs, in the background`,
      await timesOf(DRAWINGS, draw),
    );
    await db.close();

    const paths = {
      [`the review of ${past.largeHold} runs`]: `/holds/${largeId}/review`,
      [`the review of ${past.smallHold} runs, drawn on request`]: `/holds/${smallId}/review`,
      [`the history of ${past.holds} holds`]: "/history",
      "a search of it that finds nothing": "/history?q=absent",
      "a filter of it that finds nothing": "/history?agent=absent&finding=lease_lost",
      "the follow-ups": "/follow-ups",
    };
    return withRig({ database, dashboard: false }, async ({ server }) => {
      async function get(path: string): Promise<void> {
        const response = await fetch(`${server.url}/api/v1${path}`, {
          headers: { authorization: `Bearer ${server.token}` },
        });
        const text = await response.text();
        if (!response.ok) throw new Error(`${path} answered ${response.status}: ${text}`);
      }
      for (const [what, path] of Object.entries(paths))
        figures.push(...latencyFigures(what, await timesOf(REQUESTS, () => get(path)), 200));
      return figures;
    });
  },
};
