import { type BrowserContext, test as base, expect } from "@playwright/test";
import { type Stage, startStage } from "./stage";

/** `cookie` is the value of a Cookie header. */
export function signIn(context: BrowserContext, url: string, cookie: string) {
  const pairs = cookie.split("; ").map((pair) => pair.split(/=(.*)/));
  return context.addCookies(pairs.map(([name, value]) => ({ name, value, url })));
}

/** For a test that needs a server of its own. It fails if one of its pages throws. */
export const bareTest = base.extend({
  async context({ context }, use) {
    const errors: Error[] = [];
    context.on("weberror", (thrown) => errors.push(thrown.error()));
    await use(context);
    expect(errors).toEqual([]);
  },
});

/**
 * All spec files that use this share one stage, on which each test starts signed in, with no hold and no unfinished
 * run. Extend it with test-scoped fixtures only: another worker-scoped one makes Playwright start a second stage.
 */
export const test = bareTest.extend<{ clearing: undefined }, { stage: Stage }>({
  stage: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const stage = await startStage();
      await use(stage);
      await stage.stop();
    },
    { scope: "worker", timeout: 120_000 },
  ],
  baseURL: ({ stage }, use) => use(stage.server.url),
  async context({ context, stage }, use) {
    await signIn(context, stage.server.url, stage.cookie);
    await use(context);
  },
  // It is automatic, because a test may start runs and use neither `page` nor `context`.
  clearing: [
    async ({ stage }, use) => {
      await use(undefined);
      await stage.clear();
    },
    { auto: true },
  ],
});
