import { QueryClient } from "@tanstack/react-query";
import { afterEach, expect, test, vi } from "vitest";
import { passagesOf } from "@/lib/domain/engine/values/passages";
import { streamQuery } from "./stream";

afterEach(() => vi.unstubAllGlobals());

test("the panel builds on its last page, and starts afresh where the server has skipped items", async () => {
  const client = new QueryClient();
  vi.stubGlobal("location", { pathname: "/" });
  async function after(from, ...items) {
    const numbered = items.map((item, index) => ({ type: "chunk", offset: from + index, ...item }));
    const page = { hasEmitted: true, from, next: from + items.length, hasMore: false, items: numbered };
    vi.stubGlobal("fetch", async () => Response.json(page));
    const { view, isCut } = await client.fetchQuery(streamQuery("run"));
    return [isCut, ...passagesOf(view.chunks).map(({ text, value }) => text ?? value)];
  }

  expect(await after(0, { value: "One " }, { value: "too", operation: "a" })).toEqual([false, "One too"]);
  const mended = await after(2, { type: "retract", operation: "a" }, { value: "two" }, { value: { type: "start" } });
  expect(mended).toEqual([false, "One two", { type: "start" }]);
  expect(await after(9000, { value: "Late" })).toEqual([true, "Late"]);
});
