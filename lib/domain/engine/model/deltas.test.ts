import { createHash, randomBytes } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { differenceOf } from "@/sdk/src/execution/difference";
import { StatePacker } from "@/sdk/src/execution/state-packer";
import { encode, limits, stateBytesOf } from "@/sdk/src/protocol";
import { applyDeltas, fitsBase } from "./deltas";

// Characters of each UTF-8 length, in pairs that share their first or their last bytes.
const character = fc.constantFrom("a", "b", '"', "é", "è", "ǩ", "€", "₭", "Ⴌ", "😀", "😁", "🐀");
const text = fc.array(character, { maxLength: 300, size: "max" });
const edit = fc.record({ at: fc.nat(), remove: fc.nat(80), insert: text, moves: fc.boolean() });

function edited(characters, { at, remove, insert, moves }) {
  const next = [...characters];
  const removed = next.splice(at % (next.length + 1), remove, ...insert);
  return moves ? [...removed, ...next] : next;
}

test("a chain of deltas restores every text exactly", () => {
  const property = fc.property(text, fc.array(edit, { maxLength: 12 }), (first, edits) => {
    const whole = Buffer.from(first.join(""));
    const deltas = [];
    let [characters, base] = [first, whole];
    for (const change of edits) {
      characters = edited(characters, change);
      const next = Buffer.from(characters.join(""));
      const parts = JSON.parse(JSON.stringify(differenceOf(base, next)));
      expect(fitsBase(parts, base.length)).toBe(true);
      expect(stateBytesOf(parts)).toBe(next.length);
      deltas.push(parts);
      expect(next.equals(applyDeltas(whole, deltas))).toBe(true);
      base = next;
    }
  });
  fc.assert(property, { seed: 20261225, numRuns: 300 });
});

test("a delta that copies beyond its base is an error, never a shorter state", () => {
  expect(fitsBase([[2, 2]], 3)).toBe(false);
  expect(() => applyDeltas(Buffer.from("abc"), [[[2, 2]]])).toThrow("beyond the end");
});

/** Packs each state in turn, checks the last against its chain, and gives what was sent and the longest chain. */
function packAll(count, stateAt) {
  const packer = new StatePacker({ from: { input: "null" }, chain: { links: 0, bytes: 0 } });
  let [sentBytes, longest, chain, encoded] = [0, 0, [], ""];
  for (let step = 0; step < count; step++) {
    encoded = encode(stateAt(step));
    const packed = packer.pack(encoded);
    sentBytes += JSON.stringify(packed).length;
    chain = typeof packed === "string" ? [packed] : [...chain, packed];
    longest = Math.max(longest, chain.length - 1);
  }
  const [whole, ...deltas] = chain;
  const restored = applyDeltas(
    Buffer.from(whole),
    deltas.map(({ parts }) => parts),
  );
  expect(Buffer.from(restored).toString()).toBe(encoded);
  if (deltas.length > 0) expect(deltas.at(-1).sha256).toBe(createHash("sha256").update(encoded).digest("hex"));
  return { sentBytes, longest, finalBytes: encoded.length };
}

const message = (bytes) => ({
  role: "assistant",
  content: [{ type: "text", text: randomBytes(bytes / 2).toString("hex") }],
});

test("a transcript that grows between two counters is sent about once", () => {
  const messages = [];
  const { sentBytes, finalBytes } = packAll(150, (turn) => {
    messages.push(message(2048));
    return { turn, messages, tokens: turn * 517 };
  });
  expect(sentBytes).toBeLessThan(1.25 * finalBytes);
});

test("a sliding window is sent as its new end, and whole often enough to keep the chain short", () => {
  const messages = Array.from({ length: 40 }, () => message(1024));
  const { sentBytes, longest } = packAll(200, () => {
    messages.push(message(1024));
    messages.shift();
    return messages;
  });
  expect(sentBytes).toBeLessThan(200 * 4096);
  expect(longest).toBeLessThan(40);
});

test("a chain at its limit is followed by a whole state", () => {
  const state = encode("x".repeat(4096));
  const from = { state, version: 1 };
  const packed = (links) => new StatePacker({ from, chain: { links, bytes: state.length } }).pack(state);
  expect(packed(limits.deltasPerChain - 1).parts).toEqual([[0, state.length]]);
  expect(packed(limits.deltasPerChain)).toBe(state);
});
