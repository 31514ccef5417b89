import fc from "fast-check";
import { expect, test } from "vitest";
import { harmless, harmlessJson } from "./terminal";

const codeUnits = fc.string({ unit: fc.nat(0x2100).map((code) => String.fromCharCode(code)), size: "medium" });

test("shows controls and direction marks as text, and leaves writing alone", () => {
  expect(harmless("ok\r\n\x1b[2K\x9b1A\x07\u202egnp.exe\ud800")).toBe(
    "ok \\u001b[2K\\u009b1A\\u0007\\u202egnp.exe\\ud800",
  );
  expect(harmless("Zoë 東京 שלום 👩‍💻")).toBe("Zoë 東京 שלום 👩‍💻");
});

test("prints JSON that has no controls and reads back the same", () => {
  fc.assert(
    fc.property(codeUnits, (text) => {
      const printed = harmlessJson({ text });
      expect(printed.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/u);
      expect(JSON.parse(printed)).toEqual({ text });
    }),
    { seed: 1 },
  );
});
