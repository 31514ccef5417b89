import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Page } from "@playwright/test";
import { countBytes, drawnAt, type NewTab, withBrowser } from "@/bench/harness/browser";
import { withDeployment } from "@/bench/harness/deployment";
import { type Figure, latencyFigures, type Measure } from "@/bench/harness/measure";
import { sized } from "@/bench/harness/quick";
import { formatCount } from "@/lib/domain/shared/format";
import { createDatabaseWithAdmin } from "@/test/support/sign-in";

const STEPS = sized(10_000, 300);
const LOADS = sized(5, 1);
const ROUNDS = sized(10, 1);
const WATCH_MS = sized(5000, 500);

const steps = "[aria-label=Marks] [aria-label=Steps]";
const groups = `${steps} button:not([aria-pressed])`;

async function loads(newTab: NewTab, path: string): Promise<Figure[]> {
  const statesMs: number[] = [];
  const timelinesMs: number[] = [];
  let received = 0;
  while (timelinesMs.length < LOADS) {
    const page = await newTab();
    const bytes = await countBytes(page);
    await page.goto(path, { waitUntil: "commit" });
    statesMs.push(await drawnAt(page, "[aria-label=State] h2"));
    timelinesMs.push(await drawnAt(page, groups));
    received = bytes.all;
    await page.close();
  }
  return [
    ...latencyFigures("run's state drawn, with a working Pause, empty cache", statesMs),
    ...latencyFigures(`timeline of ${formatCount(STEPS)} steps drawn, empty cache`, timelinesMs),
    { what: "received by then", value: received / 1000, unit: "KB" },
  ];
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
      : drawnAt(page, `${steps} button:first-child:not([data-mark="${marks[0]?.id}"])`),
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
    await drawnAt(page, groups);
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
  run: async (kind) =>
    withDeployment({ database: await createDatabaseWithAdmin(kind), dashboard: true }, async (deployment) => {
      await deployment.addWorker(join(import.meta.dirname, "../harness/timeline-worker.ts"));
      const { id } = await deployment.client.start("marathon", STEPS);
      while ((await deployment.client.get(id)).step < STEPS) await setTimeout(500);
      return withBrowser(deployment.server, async (newTab) => {
        const loading = await loads(newTab, `/runs/${id}`);
        const page = await newTab();
        await page.goto(`/runs/${id}`);
        await drawnAt(page, groups);
        return [...loading, await busyShare(page), ...(await dives(page))];
      });
    }),
};
