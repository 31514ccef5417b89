import { join } from "node:path";
import type { Page, Request } from "@playwright/test";
import { test as base, type Stage } from "./index";

export const address = "12 Secret Lane";

export const workerFile = join(import.meta.dirname, "shipping-worker.ts");

async function shippingOn({ client, outside, worker }: Stage) {
  /** Starts a run, and resolves once it is stuck in its first call or effect, which `answer` lets go. */
  async function stuckIn(what: "plan" | "ship", parcel: string, { agent = "shipper", labels = {}, note } = {}) {
    const answer = outside.stall(`${what}-${parcel}`);
    const { id } = await client.start(agent, { parcels: [parcel], address, note }, { labels });
    await outside.reached(`${what}-${parcel}`);
    return { id, name: `${agent} ${id.slice(0, 8)}`, answer };
  }
  return {
    worker: await worker("dock-1", workerFile),
    planning: (parcel: string, options?) => stuckIn("plan", parcel, options),
    shipping: (parcel: string, options?) => stuckIn("ship", parcel, options),
    /** How often each parcel reached the outside world. */
    shipped: (...parcels: string[]) => parcels.map((parcel) => outside.count(`ship-${parcel}`)),
  };
}

/** With a worker that runs the agents in shipping-worker.ts. */
export const test = base.extend<{ dock: Awaited<ReturnType<typeof shippingOn>> }>({
  dock: async ({ stage }, use) => use(await shippingOn(stage)),
});

/** The answer at the top of a hold's page. */
export const headline = (page: Page) => page.getByRole("region", { name: "Progress" }).getByRole("heading");

export const rows = (page: Page) => page.locator("main tbody tr");

export const rowOf = (page: Page, { id }: { id: string }) => rows(page).filter({ hasText: id.slice(0, 8) });

export const banners = (page: Page) => page.getByRole("complementary", { name: "Standing holds" });

export const standingHolds = async ({ api }: Stage) => (await api.get("/holds?standing=true")).items;

export const isAction = (request: Request) => "next-action" in request.headers();

/** Gives the page's server actions an id that the server does not know, as in a tab opened before a deploy. */
export function makeActionsStale(page: Page) {
  return page.route(/./, (route) => {
    const headers = { ...route.request().headers(), "next-action": "0".repeat(42) };
    return route.fallback(isAction(route.request()) ? { headers } : {});
  });
}
