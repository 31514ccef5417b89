import { Socket } from "node:net";
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { limits } from "../limits.ts";
import { decode, encode, fromJson, toJson } from "./index.ts";

const seeded = { seed: 20261225, numRuns: 400 };
const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("\0", "\ud800", "a\udfffb"));
const key = fc.oneof(text, fc.constantFrom("$pausepoint", "value", "__proto__", "toJSON"));
const { value: anyValue } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    text,
    fc.constantFrom(null, undefined, true, false, -0, Number.NaN, Number.NEGATIVE_INFINITY),
    fc.double(),
    fc.bigInt(),
    fc.date({ noInvalidDate: false }),
    fc.uint8Array(),
    fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    fc.uint8Array().map((bytes) => bytes.buffer),
    fc.array(tie("value")),
    fc.array(tie("value")).map((items) => new Set(items)),
    fc.array(fc.tuple(tie("value"), tie("value"))).map((pairs) => new Map(pairs)),
    fc.array(fc.tuple(key, tie("value"))).map((pairs) => Object.fromEntries(pairs)),
  ),
}));

function nested(levels, wrap = (inner) => [inner]) {
  let value = 1;
  for (let level = 0; level < levels; level++) value = wrap(value);
  return value;
}

const refusal = (code, message = expect.any(String)) =>
  expect.objectContaining({ name: "EncodingError", code, message });

describe("round trips", () => {
  test("every supported value comes back the same, through UTF-8 bytes and through JSON", () => {
    fc.assert(
      fc.property(anyValue, (value) => {
        const stored = encode(value);
        expect(stored).not.toContain("\0");
        expect(decode(Buffer.from(stored).toString())).toStrictEqual(value);
        expect(JSON.stringify(toJson(value))).toBe(stored);
        expect(encode(fromJson(JSON.parse(stored)))).toBe(stored);
      }),
      seeded,
    );
  });

  test("plain JSON appears as itself", () => {
    fc.assert(
      fc.property(fc.json(), (json) => {
        const plain = JSON.stringify(JSON.parse(json));
        expect(encode(JSON.parse(plain))).toBe(plain);
      }),
      seeded,
    );
  });

  test.each([
    [undefined, '{"$pausepoint":"undefined","value":null}'],
    [-0, '{"$pausepoint":"number","value":"-0"}'],
    [12n, '{"$pausepoint":"bigint","value":"12"}'],
    [new Date(0), '{"$pausepoint":"Date","value":"1970-01-01T00:00:00.000Z"}'],
    [new Map([["a", 1]]), '{"$pausepoint":"Map","value":[["a",1]]}'],
    [new Set([1]), '{"$pausepoint":"Set","value":[1]}'],
    [Buffer.from("hi"), '{"$pausepoint":"Buffer","value":"aGk="}'],
    [{ $pausepoint: "Date" }, '{"$pausepoint":"object","value":{"$pausepoint":"Date"}}'],
  ])("version 1 stores %o as documented", (value, stored) => {
    expect(encode(value)).toBe(stored);
    expect(decode(stored)).toStrictEqual(value);
  });

  test("a __proto__ key stays a key", () => {
    const value = decode(encode(JSON.parse('{"__proto__":{"admin":true}}')));
    expect(Object.keys(value)).toEqual(["__proto__"]);
    expect(value.admin).toBeUndefined();
  });

  test("values from another realm are recognised", () => {
    const foreign = runInNewContext("({ list: [new Date(0)], map: new Map([[1, 2]]) })");
    expect(decode(encode(foreign))).toStrictEqual({ list: [new Date(0)], map: new Map([[1, 2]]) });
  });
});

describe("refusals", () => {
  const cycle = { list: [] };
  cycle.list.push(cycle);

  test.each([
    [{ client: new Socket() }, "state.client is a Socket"],
    [{ "a b": [() => {}] }, 'state["a b"][0] is a function'],
    [new Map([[1, Symbol()]]), "state.values()[0] is a symbol"],
    [{ failure: new Error("no") }, "state.failure is an Error"],
    [{ cache: new (class Cache extends Map {})() }, "state.cache is a Cache"],
    [Object.create({ inherited: 1 }), "state is a class instance"],
    [cycle, "state.list[0] is a circular reference"],
  ])("names the path: %#", (value, message) => {
    expect(() => encode(value, { path: "state" })).toThrow(refusal("unsupported_value", message));
  });

  test("the size limit is exact, in UTF-8 bytes", () => {
    fc.assert(
      fc.property(anyValue, (value) => {
        const bytes = Buffer.byteLength(encode(value));
        expect(() => encode(value, { maxBytes: bytes })).not.toThrow();
        expect(() => toJson(value, { maxBytes: bytes - 1 })).toThrow(refusal("too_large"));
      }),
      seeded,
    );
  });

  test("values that would unfold without end are refused", () => {
    const options = { path: "state", maxBytes: limits.stateBytes };
    const tooLarge = refusal("too_large", "state is larger than the limit of 16 MiB");
    expect(() =>
      encode(
        nested(150, (inner) => [inner, inner]),
        options,
      ),
    ).toThrow(tooLarge);
    expect(() => encode(new Array(2 ** 32 - 1), options)).toThrow(tooLarge);
  });

  test("the nesting limit is the same both ways", () => {
    const inMap = (inner) => new Map([[0, inner]]);
    expect(() => fromJson(toJson(nested(limits.nesting, inMap)))).not.toThrow();
    expect(() => encode(nested(limits.nesting + 1, inMap))).toThrow(refusal("too_deep"));
    expect(() => fromJson(nested(limits.nesting + 1))).toThrow(refusal("too_deep"));
    expect(() => decode(`${"[".repeat(100_000)}${"]".repeat(100_000)}`)).toThrow(refusal("too_deep"));
  });

  test("a shared part is checked at each depth at which it appears", () => {
    const shared = ["x".repeat(5000), nested(150)];
    let deep = shared;
    for (let level = 0; level < 100; level++) deep = [deep];
    expect(() => encode([shared, deep])).toThrow(refusal("too_deep"));
  });

  test("text with any tags in any places is either malformed, or a value that can be stored again", () => {
    const tag = fc.constantFrom(
      ..."undefined number bigint Date Set Map Uint8Array Buffer ArrayBuffer object x".split(" "),
    );
    const { json } = fc.letrec((tie) => ({
      json: fc.oneof(
        { depthSize: "small" },
        fc.constantFrom(null, 1, "", "-0", "12", "QQ==", "2026-12-25T00:00:00Z", "2026-13-45T00:00:00Z"),
        fc.array(tie("json"), { maxLength: 2 }),
        fc.record({ $pausepoint: tag, value: tie("json") }),
        fc.dictionary(key, tie("json"), { maxKeys: 2 }),
      ),
    }));
    const outcomes = new Set();
    fc.assert(
      fc.property(json, (given) => {
        let value = null;
        try {
          value = decode(JSON.stringify(given));
        } catch (error) {
          expect(error).toEqual(refusal("malformed"));
          return void outcomes.add("malformed");
        }
        expect(decode(encode(value))).toStrictEqual(value);
        outcomes.add("decoded");
      }),
      seeded,
    );
    expect(outcomes.size).toBe(2);
  });

  test.each([
    "{",
    '{"$pausepoint":"RegExp","value":"a"}',
    '{"$pausepoint":"Date","value":"May 5"}',
    '{"$pausepoint":"bigint","value":"1.5"}',
    '{"$pausepoint":"Map","value":[[1]]}',
    '{"$pausepoint":"Buffer","value":"a"}',
    '{"$pausepoint":"Set","value":[],"more":1}',
    '{"$pausepoint":{"toString":1}}',
  ])("%s is malformed", (stored) => {
    expect(() => decode(stored)).toThrow(refusal("malformed"));
  });
});
