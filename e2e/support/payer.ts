import { join } from "node:path";
import type { Page } from "@playwright/test";
import { test as base, expect, press, region, type Stage } from "./index";

export const card = "4242-secret-card";

async function payerOn(stage: Stage) {
  const addWorker = (name: string, env = {}) => stage.worker(name, join(import.meta.dirname, "payer-worker.ts"), env);
  return {
    worker: await addWorker("worker-a"),
    addWorker,
    start: async (orders: string[], { memo = "", labels = {}, insists = undefined } = {}) =>
      (await stage.client.start("payer", { orders, card, memo, ...(insists && { insists }) }, { labels })).id,
    /** How often each order's payment reached the outside world. */
    payments: (...orders: string[]) => orders.map((order) => stage.outside.count(`pay-${order}`)),
  };
}

/** With a worker that runs the agents in payer-worker.ts. */
export const test = base.extend<{ payer: Awaited<ReturnType<typeof payerOn>> }>({
  payer: [async ({ stage }, use) => use(await payerOn(stage)), { auto: true }],
});

export const stateOf = (page: Page) => region(page, "State").getByRole("heading");

/** Resolves once the page's scripts have drawn the timeline. */
export async function openRun(page: Page, runId: string) {
  await page.goto(`/runs/${runId}`);
  await expect(page.getByRole("toolbar", { name: "Marks" }).getByRole("button").first()).toBeVisible();
}

export async function resume(page: Page) {
  await press(page, "Resume");
  await press(page, "Resume 1 run");
}
