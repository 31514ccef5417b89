import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Page } from "@playwright/test";
import { countBytes, drawnAt, type NewTab, withBrowser } from "@/bench/harness/browser";
import { withDeployment } from "@/bench/harness/deployment";
import { type Figure, latencyFigures, type Measure } from "@/bench/harness/measure";
import { sized } from "@/bench/harness/quick";
import { formatCount } from "@/lib/domain/shared/format";
import { startRun } from "@/lib/services/engine/runs/start";
import { servicesOn, type TestDatabase } from "@/test/support/database";
import { giveRunAPast } from "@/test/support/long-run";
import { createDatabaseWithAdmin } from "@/test/support/sign-in";

const LENGTHS = sized([100, 10_000, 100_000], [100, 1000]);
const LOADS = sized(5, 1);
const ROUNDS = sized(5, 1);
const WATCH_MS = sized(5000, 500);

const steps = "[aria-label=Marks] [aria-label=Steps]";
const groups = `${steps} button:not([aria-pressed])`;

interface LongRun {
  id: string;
  steps: number;
}

/** Taking 100,000 steps would need half an hour, so the runs' past is written straight into the database. */
async function storeRuns(database: TestDatabase): Promise<LongRun[]> {
  const db = await database.open();
  const caller = {
    ...servicesOn(db),
    actor: { kind: "token", id: "bench", name: "Benchmark", role: "admin" },
  } as const;
  const runs: LongRun[] = [];
  for (const steps of LENGTHS) {
    const { id } = await startRun(caller, { agent: "marathon" });
    runs.push({ id: await giveRunAPast((statement) => db.orm.execute(statement), id, steps), steps });
  }
  // Otherwise the server would do this by itself, in the middle of the measure.
  await db.orm.execute("vacuum (analyze) events, operations, checkpoints");
  await db.close();
  return runs;
}

async function load(newTab: NewTab, { id }: LongRun) {
  const page = await newTab();
  const bytes = await countBytes(page);
  await page.goto(`/runs/${id}`, { waitUntil: "commit" });
  const stateMs = await drawnAt(page, "[aria-label=State] h2");
  const timelineMs = await drawnAt(page, groups);
  const received = bytes.all;
  await page.close();
  return { id, stateMs, timelineMs, received };
}

/** The runs take turns, after one load that is not counted, so that none of them meets a colder server. */
async function loads(newTab: NewTab, runs: LongRun[]): Promise<Figure[]> {
  for (const run of runs.slice(0, 1)) await load(newTab, run);
  const samples: Awaited<ReturnType<typeof load>>[] = [];
  for (let round = 0; round < LOADS; round++) for (const run of runs) samples.push(await load(newTab, run));
  return runs.flatMap((run) => {
    const own = samples.filter(({ id }) => id === run.id);
    const length = `${formatCount(run.steps)} steps`;
    return [
      ...latencyFigures(
        `${length}: state drawn, with a working Pause`,
        own.map(({ stateMs }) => stateMs),
      ),
      ...latencyFigures(
        `${length}: timeline drawn`,
        own.map(({ timelineMs }) => timelineMs),
        run.steps === 10_000 ? 1000 : undefined,
      ),
      { what: `${length}: received by then`, value: (own.at(-1)?.received ?? Number.NaN) / 1000, unit: "KB" },
    ];
  });
}

/** From a click in the middle of the steps' lane to a frame that shows a closer view, or that step's inspector. */
async function clickMiddle(page: Page): Promise<{ hasPicked: boolean; ms: number }> {
  const marks = await page
    .locator(`${steps} button`)
    .evaluateAll((buttons) =>
      buttons.map((button) => ({ id: button.dataset.mark, isOne: button.hasAttribute("aria-pressed") })),
    );
  const middle = marks[marks.length >> 1];
  const hasPicked = middle?.isOne ?? false;
  const [clickedAt, shownAt] = await Promise.all([
    page.evaluate(
      () => new Promise<number>((resolve) => addEventListener("click", ({ timeStamp }) => resolve(timeStamp), true)),
    ),
    hasPicked
      ? drawnAt(page, "#inspector h2", "^Step")
      : drawnAt(page, `${steps}:not([aria-busy=true]) button:first-child:not([data-mark="${marks[0]?.id}"])`),
    page.click(`[data-mark="${middle?.id}"]`, { force: true }),
  ]);
  return { hasPicked, ms: shownAt - clickedAt };
}

/** Each round goes from the whole run, through its groups, down to one step. */
async function dives(page: Page): Promise<Figure[]> {
  const zoomsMs: number[] = [];
  const picksMs: number[] = [];
  while (picksMs.length < ROUNDS) {
    await setTimeout(100 + Math.random() * 200);
    const { hasPicked, ms } = await clickMiddle(page);
    (hasPicked ? picksMs : zoomsMs).push(ms);
    if (!hasPicked) continue;
    await page.click("[aria-label='Close the inspector']");
    await page.click("button:text-is('Show all')");
    await drawnAt(page, `${steps}:not([aria-busy=true]) button:not([aria-pressed])`);
  }
  return [...latencyFigures("zoom in on a group", zoomsMs), ...latencyFigures("pick a mark", picksMs)];
}

/** A busy page is slow to answer Pause. */
async function busyShare(page: Page): Promise<Figure> {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable");
  const busySeconds = async () =>
    (await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration")?.value ?? NaN;
  const before = await busySeconds();
  await setTimeout(WATCH_MS);
  const value = (100_000 * ((await busySeconds()) - before)) / WATCH_MS;
  return { what: "page's thread busy, while the run takes two steps a second", value, unit: "%" };
}

export const timeline: Measure = {
  name: "timeline",
  async run(kind) {
    const database = await createDatabaseWithAdmin(kind);
    const runs = await storeRuns(database);
    return withDeployment({ database, dashboard: true }, async ({ addWorker, client, server }) => {
      await addWorker(join(import.meta.dirname, "../harness/timeline-worker.ts"));
      for (const { id, steps } of runs) while ((await client.get(id)).step <= steps) await setTimeout(200);
      return withBrowser(server, async (newTab) => {
        const loading = await loads(newTab, runs);
        const page = await newTab();
        await page.goto(`/runs/${runs.at(-1)?.id}`);
        await drawnAt(page, groups);
        return [...loading, await busyShare(page), ...(await dives(page))];
      });
    });
  },
};
