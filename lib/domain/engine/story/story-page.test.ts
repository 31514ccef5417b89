import { describe, expect, test } from "vitest";
import type { Trail } from "@/lib/domain/engine/model/meter";
import { extendTrail, loopIn } from "@/lib/domain/engine/rules/loops";
import { StoryPage } from "./story-page";

/** A letter is a tool call, and a dot is a model's call of 10 tokens. The engine's own functions find the loops. */
function storyOf(script: string) {
  let trail: Trail | undefined;
  const events = [...script].map((key, id) => {
    if (key !== ".") trail = extendTrail(trail, key, key);
    const facts = key === "." ? { usage: { inputTokens: 10 } } : { loop: loopIn(trail) };
    const data = { operationId: String(id), key, kind: "call", status: "succeeded", durationMs: 0, ...facts };
    return { id, at: new Date(id).toISOString(), type: "operation.ended", data };
  });
  const page = new StoryPage({ limit: 100, unfolded: false });
  for (const event of events.reverse()) page.add(event);
  return page.entries;
}

const outlineOf = (script: string) =>
  storyOf(script)
    .map((entry) => (entry.type === "fold" ? `${entry.names.join("")}×${entry.times}` : entry.name))
    .join(" ");

describe("folding", () => {
  test.each([
    ["abc", "a b c"],
    ["xaaay", "x a×3 y"],
    [".a.a.a.", ". a×3 ."],
    ["xabababy", "x ab×3 y"],
    ["xabcabcaby", "x cab×2 y"],
    [`x${"abcde".repeat(7)}ab`, "x cdeab×7"],
    ["abcdefabcdef", "a b c d e f a b c d e f"],
    [`x${"aab".repeat(9)}`, "x aab×9"],
    ["aaaxaa", "a×3 x a×2"],
    ["aaabbb", "a×3 b×3"],
    ["ababcbc", "a b a bc×2"],
  ])("%s reads as %s", (script, outline) => expect(outlineOf(script)).toBe(outline));

  test("a fold has its times, the totals of the calls between its repeats, and its latest round", () => {
    const [, fold] = storyOf(".a.b".repeat(163));
    expect(fold).toMatchObject({
      times: 163,
      firstEventId: 1,
      lastEventId: 651,
      firstAt: new Date(1).toISOString(),
      totals: { inputTokens: 3250, costUsd: null, unpriced: 325 },
      isPartial: false,
    });
    expect(fold.round.map(({ name }) => name).join("")).toBe(".a.b");
  });
});
