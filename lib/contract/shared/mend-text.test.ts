import fc from "fast-check";
import { expect, test } from "vitest";
import { mendText } from "./mend-text";

test("text that fits is only trimmed", () => {
  expect(mendText("  😀😀😀\n", 3)).toBe("😀😀😀");
  expect(mendText(`${" ".repeat(50)}ok`, 3)).toBe("ok");
});

test("a cut leaves no part of a character", () => {
  expect(mendText("ab👨‍👩‍👧cd", 5)).toBe("ab…");
  expect(mendText("😀".repeat(9), 3)).toBe("😀😀…");
  expect(mendText(`e${"\u0301".repeat(9)}`, 3)).toBe("e\u0301…");
});

test("any string comes out storable, short enough, and in no need of more mending", () => {
  const unit = fc.constantFrom("a", " ", "\0", "\ud83d", "\ude00", "😀", "\u200d", "\u0301");
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 40, size: "max" }), (given) => {
      const mended = mendText(given, 8);
      expect(mended).not.toMatch(/[\0\p{Cs}]/u);
      expect([...mended].length).toBeLessThanOrEqual(8);
      expect(mendText(mended, 8)).toBe(mended);
    }),
  );
});
