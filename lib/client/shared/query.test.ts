import { dehydrate, hydrate, QueryClient, QueryObserver } from "@tanstack/react-query";
import { afterEach, expect, test, vi } from "vitest";
import { createQueryClient, endHydration } from "./query";

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

test("answers that came with the page outlast a slow hydration, and are then dropped once unused", () => {
  const server = new QueryClient();
  for (const key of ["shown", "unused"]) server.setQueryData([key], "paused");
  vi.useFakeTimers();
  vi.stubGlobal("window", {});
  const client = createQueryClient();
  const answers = () => [client.getQueryData(["shown"]), client.getQueryData(["unused"])];
  hydrate(client, dehydrate(server));

  vi.advanceTimersByTime(60_000);
  expect(answers()).toEqual(["paused", "paused"]);
  const unmount = new QueryObserver(client, { queryKey: ["shown"], enabled: false }).subscribe(() => {});
  endHydration(client);
  expect(answers()).toEqual(["paused", undefined]);
  unmount();
  vi.advanceTimersByTime(3000);
  expect(answers()).toEqual([undefined, undefined]);
});
