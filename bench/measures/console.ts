import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Page } from "@playwright/test";
import { countBytes, drawnAt, type NewTab, withBrowser } from "@/bench/harness/browser";
import { type Deployment, withDeployment } from "@/bench/harness/deployment";
import { type Figure, latencyFigures, type Measure } from "@/bench/harness/measure";
import { sized } from "@/bench/harness/quick";
import { RUNS_A_PAGE } from "@/lib/client/engine/fleet-filters";
import { formatCount } from "@/lib/domain/shared/format";
import { createDatabaseWithAdmin } from "@/test/support/sign-in";

const WARM_UP_ROUNDS = sized(2, 0);
const PRESSES = sized(30, 2);
const EVENTS = sized(60, 4);
const LOADS = sized(10, 1);
const WATCH_MS = sized(10_000, 2000);
/** A new tab starts processes of the browser's own, which is no part of loading a page. */
const TAB_OPENS_MS = sized(1500, 0);
const FLEET = sized(10_000, 100);
const RUNS_A_WORKER = 2500;

const workerFile = join(import.meta.dirname, "../harness/console-worker.ts");
const isLive = ["[aria-label=Connection]", "^Live$"] as const;

async function open(newTab: NewTab, path: string): Promise<Page> {
  const page = await newTab();
  await page.goto(path);
  await drawnAt(page, ...isLive);
  return page;
}

async function presses({ client, startRuns }: Deployment, newTab: NewTab): Promise<Figure[]> {
  const [runId = ""] = await startRuns(1, "crowd");
  const page = await open(newTab, "/");
  const rounds: { busyMs: number; confirmedMs: number }[] = [];
  while (rounds.length < WARM_UP_ROUNDS + PRESSES) {
    await drawnAt(page, "main tbody tr", "Running");
    await setTimeout(100 + Math.random() * 200);
    const [pressedAt, busyAt, confirmedAt] = await Promise.all([
      page.evaluate(
        () => new Promise<number>((resolve) => addEventListener("click", ({ timeStamp }) => resolve(timeStamp), true)),
      ),
      drawnAt(page, "#pause-all[aria-busy], [aria-label=Progress]"),
      drawnAt(page, "[aria-label=Progress] h2", "of 1 paused"),
      page.click("#pause-all"),
    ]);
    rounds.push({ busyMs: busyAt - pressedAt, confirmedMs: confirmedAt - pressedAt });
    await client.resume(page.url().split("/").at(-1) ?? "");
    await page.click("nav a[href='/']");
    await drawnAt(page, "h1", "Fleet");
  }
  await page.close();
  await client.kill(runId, { reason: "Measured" });
  const timed = rounds.slice(WARM_UP_ROUNDS);
  return [
    ...latencyFigures(
      "press to the button's acknowledgement",
      timed.map(({ busyMs }) => busyMs),
      100,
    ),
    ...latencyFigures(
      "press to the committed hold's page",
      timed.map(({ confirmedMs }) => confirmedMs),
    ),
  ];
}

/** The worker and the browser share this machine's clock. */
async function events({ client, startRuns }: Deployment, newTab: NewTab, setting: string): Promise<Figure[]> {
  const [runId = ""] = await startRuns(1, "beacon");
  const page = await open(newTab, "/");
  const delaysMs = await page.evaluate(async (count) => {
    const from = Date.now();
    const delays = new Map<number, number>();
    while (delays.size < count) {
      await new Promise(requestAnimationFrame);
      const label = document.querySelector("main [title^=flashed]")?.textContent ?? "";
      await new Promise((resolve) => window.setTimeout(resolve));
      for (const stamp of label.split(" ").map(Number)) {
        if (stamp > from && !delays.has(stamp)) delays.set(stamp, Date.now() - stamp);
      }
    }
    return [...delays.values()];
  }, EVENTS);
  await page.close();
  await client.kill(runId, { reason: "Measured" });
  return latencyFigures(`a worker's effect on the fleet page, ${setting}`, delaysMs, 250);
}

async function fleetPage(newTab: NewTab, setting: string): Promise<Figure[]> {
  const drawingsMs: number[] = [];
  const loadsMs: number[] = [];
  while (loadsMs.length < LOADS) {
    const page = await newTab();
    await setTimeout(TAB_OPENS_MS);
    await page.goto("/", { waitUntil: "commit" });
    // The rows come with the page. Its stream opens only once its scripts have taken over.
    drawingsMs.push(await drawnAt(page, `main tbody tr:nth-child(${RUNS_A_PAGE})`));
    loadsMs.push(await drawnAt(page, ...isLive));
    await page.close();
  }

  const page = await newTab();
  const bytes = await countBytes(page);
  await page.goto("/");
  await drawnAt(page, ...isLive);
  const loaded = { ...bytes };
  await setTimeout(WATCH_MS);
  const rate = (kind: keyof typeof bytes) => ({ value: (bytes[kind] - loaded[kind]) / WATCH_MS, unit: "KB/s" });
  const figures = [
    ...latencyFigures(`fleet page drawn, with a working Pause, empty cache, ${setting}`, drawingsMs),
    ...latencyFigures(`fleet page drawn and live, empty cache, ${setting}`, loadsMs, 1000),
    { what: `received by then, ${setting}`, value: loaded.all / 1000, unit: "KB" },
    { what: `received while watching, ${setting}`, ...rate("all") },
    { what: "of which the stream", ...rate("stream") },
  ];
  await page.close();
  return figures;
}

async function fillFleet({ client, addWorker, startRuns }: Deployment): Promise<void> {
  for (let room = RUNS_A_WORKER; room < FLEET; room += RUNS_A_WORKER) await addWorker(workerFile);
  await startRuns(FLEET, "crowd");
  while ((await client.list({ status: "queued", limit: 1 })).items.length > 0) await setTimeout(500);
}

export const operatorConsole: Measure = {
  name: "console",
  run: async (kind) =>
    withDeployment({ database: await createDatabaseWithAdmin(kind), dashboard: true }, (deployment) =>
      withBrowser(deployment.server, async (newTab) => {
        await deployment.addWorker(workerFile);
        const alone = [...(await presses(deployment, newTab)), ...(await events(deployment, newTab, "1 run"))];
        await fillFleet(deployment);
        const setting = `${formatCount(FLEET)} live runs`;
        return [...alone, ...(await fleetPage(newTab, setting)), ...(await events(deployment, newTab, setting))];
      }),
    ),
};
