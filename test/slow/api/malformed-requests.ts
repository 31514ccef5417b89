import { createHash, randomUUID } from "node:crypto";
import type { ApiDocument, Operation } from "@/test/support/openapi-document";

export interface BadRequest {
  /** What was done to a good request, for a failure's message. */
  what: string;
  target: string;
  headers: Record<string, string | undefined>;
  body?: string | Buffer;
  /** False where the document allows what was sent, such as NUL in a run's input. It must still not be a 500. */
  mustRefuse: boolean;
}

export function seededPicker(seed: string) {
  let drawn = 0;
  return <Item>(items: readonly Item[]): Item =>
    items[createHash("sha256").update(`${seed} ${drawn++}`).digest().readUInt32BE() % items.length];
}

/** As JSON text, since some cannot be written any other way. None of them is an address. */
const badValues = [
  ...["null", "true", "[]", "{}", "[null]", '{"a":1}', '""', '" "', '"text"', '"7"', "7"],
  ...["-1", "0", "0.5", "2147483647", "2147483648", "9007199254740991", "1e21", "1e308", "-1e308", "1e999"],
  ...[
    '"\\u0000"',
    '"a\\u0000b"',
    '"\\ud800"',
    '"a\\udfffb"',
    '{"\\u0000":"a"}',
    '{"\\ud800":"a"}',
    `"' or 1=1 --%_\\\\"`,
  ],
  ...[
    '{"__proto__":{"a":"b"}}',
    '"__proto__"',
    '"constructor"',
    '{"toString":1,"valueOf":1}',
    '{"$pausepoint":"Date","value":7}',
  ],
  ...['"2026-02-30T00:00:00Z"', '"0000-01-01T00:00:00Z"', '"9999-12-31T23:59:59-23:59"', '"0000-00-00"', '"25:61"'],
  ...['"99999999999999_00000000-0000-0000-0000-000000000000"', '"1_x"', '"00000000-0000-0000-0000-000000000000"'],
  JSON.stringify("x".repeat(5000)),
  JSON.stringify(Array(1500).fill(1)),
  `${"[".repeat(20_000)}${"]".repeat(20_000)}`,
  `${'{"a":'.repeat(20_000)}1${"}".repeat(20_000)}`,
];

const badTexts = [
  ...[
    "%00",
    "a%00b",
    "%ED%A0%80",
    "%FF",
    "%",
    "%2F",
    "%20",
    "text",
    "null",
    "__proto__",
    "%27%20or%201%3D1--",
    "%5C",
    ",",
  ],
  ...["-1", "0", "0.5", "2147483648", "9007199254740991", "9223372036854775808", "1e21", "NaN", "Infinity"],
  ...[
    "2026-02-30",
    "0000-01-01",
    "9999-12-31",
    "0000-01-01T00:00:00Z",
    "9999-12-31T23:59:59-23:59",
    "2026-02-30T00:00:00Z",
  ],
  ...["99999999999999_00000000-0000-0000-0000-000000000000", "1_x", "00000000-0000-0000-0000-000000000000"],
  "x".repeat(5000),
];

const badBodies = ["{", '{"a":}', "null", "[]", "7", '"text"', "{}{}", "\0", Buffer.from([0x7b, 0xff, 0x7d])];

const badHeaders = [
  { authorization: undefined },
  { authorization: "Bearer" },
  { authorization: "Basic \xff\xfe" },
  { authorization: undefined, cookie: "better-auth.session_token=%; =;;" },
  { "idempotency-key": "k".repeat(256) },
  { "idempotency-key": "" },
];

const oddHeaders = [
  { "idempotency-key": "\xff\xfe" },
  { origin: "null" },
  { accept: ";;q=" },
  { "content-encoding": "gzip" },
  { "x-forwarded-for": ",,\xff" },
  ...["-1", "1e30", "9007199254740991", "text"].map((id) => ({ "last-event-id": id })),
];

/** Where a value sits in a body: its parent, and its key there. */
function placesIn(parent) {
  if (typeof parent !== "object" || parent === null) return [];
  return Object.keys(parent).flatMap((key) => [{ parent, key }, ...placesIn(parent[key])]);
}

/**
 * Makes good requests from the document's schemas, then spoils each in one way. `known` has real values by field name,
 * so that a request gets past the look-ups to the code behind them.
 */
export function malformer(document: ApiDocument, operation: Operation, pick: ReturnType<typeof seededPicker>) {
  function goodValue(given, name: string, known) {
    const schema = document.resolve(given);
    const variants = schema.oneOf ?? schema.anyOf;
    if (variants) return goodValue(pick(variants), name, known);
    if (schema.enum || "const" in schema) return schema.const ?? pick(schema.enum);
    if (/(url|link)$/i.test(name) || schema.format === "uri") return known.url;
    if (name in known) return known[name];
    switch ([schema.type].flat()[0]) {
      case "object": {
        const present = Object.entries(schema.properties ?? {}).filter(
          ([field]) => schema.required?.includes(field) || pick([true, false]),
        );
        return Object.fromEntries(present.map(([field, inner]) => [field, goodValue(inner, field, known)]));
      }
      case "array":
        return (schema.prefixItems ?? [schema.items ?? {}]).map((item) =>
          goodValue(item, item.properties ? "" : name.replace(/s$/, ""), known),
        );
      case "integer":
      case "number":
        return Math.max(1, schema.minimum ?? 1);
      case "boolean":
        return pick([true, false]);
      default:
        if (schema.format === "uuid") return randomUUID();
        return { "date-time": "2099-01-01T00:00:00Z", date: "2099-01-01" }[schema.format] ?? "1";
    }
  }

  function targetOf(known, spoilt: Record<string, string> = {}) {
    const path = operation.path.replace(/\{(\w+)\}/g, (_, name) => spoilt[name] ?? known[name] ?? randomUUID());
    const query = operation.query
      .filter(({ name, required }) => required || name in spoilt)
      .map(({ name, schema }) => `${name}=${spoilt[name] ?? encodeURIComponent(goodValue(schema, name, known))}`);
    return `${path}?${query.join("&")}`;
  }

  function good(known) {
    const body = operation.body && JSON.stringify(goodValue(operation.body, "", known));
    return { what: "nothing", target: targetOf(known), headers: {}, body, mustRefuse: false };
  }

  function spoilField(known) {
    const value = goodValue(operation.body, "", known);
    const { parent, key } = pick([...placesIn(value), { parent: value, key: "unheardOf" }]);
    const bad = pick([...badValues, undefined]);
    parent[key] = bad && "<spoilt>";
    const body = JSON.stringify(value).replace('"<spoilt>"', () => bad);
    return {
      what: `${key} = ${bad?.slice(0, 60)}`,
      body,
      mustRefuse: operation.faultInBody(JSON.parse(body)) !== null,
    };
  }

  function spoilQuery(known) {
    const { name, schema } = pick(operation.query);
    const text = pick([...badTexts, `1&${name}=2`]);
    const { minimum = -Infinity, maximum = Infinity } = schema;
    const isOutOfRange =
      [schema.type].flat().includes("integer") &&
      !(Number(text) >= minimum && Number(text) <= maximum) &&
      text !== "%20";
    const mustRefuse = isOutOfRange || schema.enum !== undefined || text.includes("%00");
    return { what: `?${name}=${text.slice(0, 60)}`, target: targetOf(known, { [name]: text }), mustRefuse };
  }

  const inPath = [...operation.path.matchAll(/\{(\w+)\}/g)].map(([, name]) => name);

  function spoilPath(known) {
    const [name, text] = [pick(inPath), pick(badTexts)];
    // The others may be a name, or an id of the right form.
    const mustRefuse = text.includes("%") || text.length > 1000;
    return { what: `{${name}} = ${text.slice(0, 60)}`, target: targetOf(known, { [name]: text }), mustRefuse };
  }

  function spoilBody() {
    const body = pick([...badBodies, undefined]);
    if (body !== undefined) return { what: `body ${body}`, body, mustRefuse: true };
    return { what: "content type", headers: { "content-type": "text/plain" }, mustRefuse: true };
  }

  function spoilHeader() {
    const headers = pick([...badHeaders, ...oddHeaders]);
    return { what: JSON.stringify(headers).slice(0, 80), headers, mustRefuse: badHeaders.includes(headers) };
  }

  const hasFields = Object.keys(document.resolve(operation.body ?? {}).properties ?? {}).length > 0;
  const ways = [
    ...Array(hasFields ? 8 : 0).fill(spoilField),
    ...Array(operation.query.length > 0 ? 5 : 0).fill(spoilQuery),
    ...Array(inPath.length > 0 ? 2 : 0).fill(spoilPath),
    ...(operation.body ? [spoilBody] : []),
    spoilHeader,
  ];
  return {
    good: good as (known) => BadRequest,
    bad: (known): BadRequest => ({ ...good(known), ...pick(ways)(known) }),
    /** How much there is to spoil, from 1. */
    weight: ways.length,
  };
}
