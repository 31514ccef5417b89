import { expect, test } from "vitest";
import { auditRecordOf, recordText } from "./audit";

const actor = { kind: "user", id: "u1", name: "Operator", role: "operator" } as const;
const id = "0b0e7c1e-52a4-4c0b-9d57-0d6a3c1f7e11";

test("says who, what and why, and names what the command made", () => {
  const input = { scope: { agent: "refunds" }, reason: "Paying twice", endsAt: undefined };
  expect(auditRecordOf(actor, { name: "placeHold", input }, id)).toEqual({
    actor,
    action: "placeHold",
    reason: "Paying twice",
    details: { id, scope: { agent: "refunds" } },
    omitted: [],
  });
});

test.each([
  ["input", { card: "4242" }],
  ["result", true],
  ["body", null],
  ["url", "https://example.com/hooks/4242"],
  ["secret", "4242"],
  ["aFieldAddedNextYear", 4242],
])("keeps only the name of %s", (name, value) => {
  const record = auditRecordOf(actor, { name: "any", input: { runId: id, [name]: value } }, { [name]: value });
  expect([record.details, record.omitted]).toEqual([{ runId: id }, [name]]);
});

test("a result that is only text is not kept", () => {
  expect(auditRecordOf(actor, { name: "any", input: {} }, "pp_4242").details).toEqual({});
});

test("text that the database cannot read is replaced", () => {
  const record = auditRecordOf(actor, { name: "any", input: { reason: "a\0b\ud800c😀" } });
  expect(JSON.parse(recordText(record)).reason).toBe("a\uFFFDb\uFFFDc😀");
});
