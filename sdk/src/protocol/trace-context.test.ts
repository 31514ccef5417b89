import { expect, test } from "vitest";
import { validTraceContext } from "./trace-context.ts";

const [traceId, spanId] = ["4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"];
const traceparent = `00-${traceId}-${spanId}-01`;

test.each([
  undefined,
  "",
  traceparent.toUpperCase(),
  traceparent.slice(0, -1),
  `${traceparent}-more`,
  `${traceparent}, ${traceparent}`,
  `ff-${traceId}-${spanId}-01`,
  `00-${"0".repeat(32)}-${spanId}-01`,
  `00-${traceId}-${"0".repeat(16)}-01`,
])("the traceparent %j is ignored, and its tracestate with it", (given) => {
  expect(validTraceContext({ traceparent: given, tracestate: "a=1" })).toBeUndefined();
});

test("a later version is read as version 00", () => {
  expect(validTraceContext({ traceparent: `01-${traceId}-${spanId}-01-more` })).toStrictEqual({ traceparent });
});

test.each(["", "a=\0", "a=é", `a=${"x".repeat(511)}`])(
  "a tracestate that cannot be passed on is dropped: %#",
  (tracestate) => {
    expect(validTraceContext({ traceparent, tracestate })).toStrictEqual({ traceparent });
  },
);
