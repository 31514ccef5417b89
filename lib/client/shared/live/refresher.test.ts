import { QueryClient, QueryObserver } from "@tanstack/react-query";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ApiError, isInvalidInput } from "@/lib/client/shared/api";
import type { Refresher } from "./refresher";

let refresher: Refresher;
let client: QueryClient;

beforeEach(async () => {
  vi.useFakeTimers();
  vi.stubGlobal("document", { hidden: false });
  vi.resetModules();
  vi.doMock("@/lib/client/shared/api", () => ({ ApiError, isInvalidInput }));
  client = new QueryClient({ defaultOptions: { queries: { retry: false } } });
  refresher = new (await import("./refresher")).Refresher(client);
});

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

const show = (options) => new QueryObserver(client, { queryKey: ["hold"], ...options }).subscribe(() => {});
const never = () => new Promise(() => {});
const refuse = () => Promise.reject(new ApiError("forbidden", "No."));

/** The age on screen after ten seconds of ticks. */
async function ageAfterTicks() {
  for (let tick = 0; tick < 10; tick++) {
    refresher.refresh();
    await vi.advanceTimersByTimeAsync(1000);
  }
  return refresher.lag().ageMs;
}

test.each([
  ["an answer that is renewed", { queryFn: async () => "paused" }, 1000],
  ["an answer whose renewal hangs", { initialData: "paused", queryFn: never }, 10_000],
  ["an answer whose renewal is refused", { initialData: "paused", queryFn: refuse }, 10_000],
  ["a stand-in for an answer that hangs", { placeholderData: "paused", queryFn: never }, 10_000],
  ["a refusal that is shown", { placeholderData: "paused", queryFn: refuse }, 1000],
  ["nothing yet", { queryFn: never }, 0],
])("the age of %s", async (_, options, ageMs) => {
  show(options);
  expect(await ageAfterTicks()).toBe(ageMs);
});

test("a query with invalid filters is sent once, and does not make the page stale", async () => {
  const queryFn = vi.fn(() => Promise.reject(new ApiError("invalid_input", "No such status.")));
  show({ placeholderData: "paused", queryFn });
  expect(await ageAfterTicks()).toBe(0);
  expect(queryFn).toHaveBeenCalledOnce();
});

test("what came with a tab that opened unseen is as old as the tab", async () => {
  show({ initialData: "paused", queryFn: never });
  await vi.advanceTimersByTimeAsync(600_000);
  refresher.refresh();
  expect(refresher.lag().ageMs).toBe(600_000);
});

test("an answer ages while the machine sleeps, and a clock set back does not make it younger", async () => {
  show({ queryFn: async () => "paused" });
  await ageAfterTicks();
  vi.setSystemTime(Date.now() + 3_600_000);
  expect(refresher.lag().ageMs).toBe(3_601_000);
  vi.setSystemTime(Date.now() - 7_200_000);
  expect(refresher.lag().ageMs).toBe(3_601_000);
});
