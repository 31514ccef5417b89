import { describe, expect, test } from "vitest";
import { findBreaks } from "./surface/compare";
import { routesIn } from "./surface/openapi";
import { recordedSurface } from "./versions";

const released = recordedSurface("0.1.0");
// Every case compares the whole of this, so the three large sections are cut down to what the cases use.
const used = /^\w+ \/(holds|runs|runs\/\{runId\}|workers.*)$|^(create\w+|defineAgent|Page|Hold) from/;
for (const section of ["routes", "sdk-values", "sdk-types"]) {
  for (const name of Object.keys(released.sections[section]))
    if (!used.test(name)) delete released.sections[section][name];
}

/** The parts of a copy of 0.1.0's surface that the cases below change. */
function partsOf({ sections, definitions }) {
  const takes = (section, name) => sections[section][name].signatures[0].takes;
  return {
    sections,
    definitions,
    takes,
    placeHold: takes("routes", "POST /holds").properties.body,
    run: definitions["api Run"],
    workerOptions: definitions.WorkerOptions,
    batchItems: takes("routes", "POST /workers/{workerId}/batch").properties.body.properties.runs.items.properties.items
      .items,
  };
}

function breaksAfter(change) {
  const changed = structuredClone(released);
  change(partsOf(changed));
  return findBreaks(released, changed);
}

function drop(list, isUnwanted) {
  const at = list.findIndex(typeof isUnwanted === "function" ? isUnwanted : (each) => each === isUnwanted);
  expect(at).not.toBe(-1);
  list.splice(at, 1);
}
const tagged = (type) => (variant) => variant.properties.type.enum[0] === type;

test.each(Object.keys(released.sections))("finds whatever goes from %s", (section) => {
  const names = Object.keys(released.sections[section]);
  expect(names.length).toBeGreaterThan(1);
  expect(breaksAfter(({ sections }) => delete sections[section])).toEqual(
    names.map((name) => `${section}: ${name} has gone`),
  );
});

test.each([
  ["routes: POST /holds > body > reason has gone", ({ placeHold }) => delete placeHold.properties.reason],
  ["routes: POST /holds > body > reason is now required", ({ placeHold }) => placeHold.required.push("reason")],
  ["routes: POST /holds > body > ticket is now required", ({ placeHold }) => placeHold.required.push("ticket")],
  [
    "routes: POST /holds > body > reason now has the maxLength 5",
    ({ placeHold }) => Object.assign(placeHold.properties.reason, { maxLength: 5 }),
  ],
  [
    "routes: POST /holds > body > reason can no longer be null",
    ({ placeHold }) => drop(placeHold.properties.reason.type, "null"),
  ],
  ["result > 201 application/json > scope > all has gone", ({ definitions }) => definitions["api Scope"].anyOf.pop()],
  [
    "routes: GET /runs > query agent has gone",
    ({ takes }) => delete takes("routes", "GET /runs").properties["query agent"],
  ],
  [
    "routes: GET /runs > query limit no longer defaults to",
    ({ takes }) => takes("routes", "GET /runs").properties["query limit"].default++,
  ],
  [
    "routes: POST /runs > body > input no longer takes every value",
    ({ takes }) => Object.assign(takes("routes", "POST /runs").properties.body.properties.input, { type: "object" }),
  ],
  [
    "routes: POST /holds > result > 201 application/json has gone",
    ({ sections }) => delete sections.routes["POST /holds"].signatures[0].gives.properties["201 application/json"],
  ],
  [
    "routes: GET /runs/{runId} > result > 200 application/json > epoch has gone",
    ({ run }) => delete run.properties.epoch,
  ],
  ["epoch may now be absent", ({ run }) => drop(run.required, "epoch")],
  ["epoch can now be null", ({ run }) => Object.assign(run.properties.epoch, { type: ["integer", "null"] })],
  ["epoch can no longer be integer", ({ run }) => Object.assign(run.properties.epoch, { type: "string" })],
  ["createdAt no longer has the format date-time", ({ run }) => delete run.properties.createdAt.format],
  ['status can no longer be "paused"', ({ run }) => drop(run.properties.status.enum, "paused")],
  [
    'text/event-stream can no longer be type: "poke"',
    ({ definitions }) => drop(definitions["api WorkerMessage"].anyOf, tagged("poke")),
  ],
  ['items can no longer be type: "stopped"', ({ batchItems }) => drop(batchItems.anyOf, tagged("stopped"))],
  [
    '(type: "stopped") > why is now required',
    ({ batchItems }) => batchItems.anyOf.find(tagged("stopped")).required.push("why"),
  ],
  [
    "events: pause.stopped > totalMs has gone",
    ({ sections }) => delete sections.events["pause.stopped"].properties.totalMs,
  ],
  [
    'codes: ServiceErrorCode can no longer be "conflict"',
    ({ sections }) => drop(sections.codes.ServiceErrorCode.enum, "conflict"),
  ],
  [
    "sdk-values: createWorker from pausepoint-sdk > argument 1 > build has gone",
    ({ workerOptions }) => delete workerOptions.properties.build,
  ],
  ["argument 1 > build is now required", ({ workerOptions }) => workerOptions.required.push("build")],
  [
    "createClient from pausepoint-sdk > result > kill has gone",
    ({ definitions }) => delete definitions.Client.properties.kill,
  ],
  ["get > result > Promise > epoch has gone", ({ definitions }) => delete definitions.Run.properties.epoch],
  ["step > argument 2 > runId may now be absent", ({ definitions }) => drop(definitions.Context.required, "runId")],
  [
    "step > argument 2 > done > argument 1 has gone",
    ({ definitions }) => definitions.Context.properties.done.signatures.pop(),
  ],
  [
    "sdk-types: Page from pausepoint-sdk > type arguments can no longer be 1",
    ({ sections }) => sections["sdk-types"]["Page from pausepoint-sdk"].properties["type arguments"].enum.fill(2),
  ],
  [
    "commands: pausepoint pause > --for has gone",
    ({ takes }) => delete takes("commands", "pausepoint pause").properties["--for"],
  ],
  [
    "commands: pausepoint pause > argument 1 can no longer be array",
    ({ takes }) => takes("commands", "pausepoint pause").properties["argument 1"].anyOf.pop(),
  ],
  [
    'settings: PAUSEPOINT_KEEP_RUNS_DAYS can no longer be "forever"',
    ({ takes }) => drop(takes("settings", "PAUSEPOINT_KEEP_RUNS_DAYS").enum, "forever"),
  ],
  [
    'settings: PORT no longer defaults to "3000"',
    ({ takes }) => Object.assign(takes("settings", "PORT"), { default: "1000" }),
  ],
  [
    "metrics: pausepoint_runs > label status has gone",
    ({ sections }) => delete sections.metrics.pausepoint_runs.properties["label status"],
  ],
  [
    "webhooks: webhook > body > timestamp has gone",
    ({ sections }) => delete sections.webhooks.webhook.properties.body.properties.timestamp,
  ],
])("reports: %s", (words, change) => {
  expect(breaksAfter(change)).toContainEqual(expect.stringContaining(words));
});

test("allows additions, and limits that are looser", () => {
  const breaks = breaksAfter(({ sections, placeHold, run, workerOptions, definitions }) => {
    sections.routes["GET /new"] = {};
    sections.events["run.advanced"] = { type: "object", properties: { by: { type: "string" } } };
    placeHold.properties.ticket = { type: "string" };
    placeHold.properties.reason.maxLength *= 2;
    drop(placeHold.required, "scope");
    run.properties.cost = { type: "number" };
    run.required.push("cost");
    run.properties.status.enum.push("archived");
    drop(run.properties.finishedAt.type, "null");
    workerOptions.properties.region = { type: "string" };
    definitions["api WorkerMessage"].anyOf.push({ type: "object", properties: { type: { const: "new" } } });
  });
  expect(breaks).toEqual([]);
});

describe("an OpenAPI document", () => {
  function surfaceOf(schema, schemas = {}, more = {}) {
    const responses = { 200: { content: { "application/json": { schema } } } };
    return routesIn({ paths: { "/things": { get: { responses, ...more } } }, components: { schemas } });
  }
  const inline = { type: ["object", "null"], properties: { kind: { type: "string", enum: ["a", "b"] } } };

  test("may be written in another way", () => {
    const Thing = {
      allOf: [{ type: "object" }, { properties: { kind: { anyOf: [{ const: "b" }, { const: "a" }] } } }],
    };
    const named = surfaceOf({ oneOf: [{ $ref: "#/components/schemas/Thing" }, { type: "null" }] }, { Thing });
    expect([findBreaks(surfaceOf(inline), named), findBreaks(named, surfaceOf(inline))]).toEqual([[], []]);
  });

  test("promises no internal route, and may not make a promised one internal", () => {
    const internal = surfaceOf(inline, {}, { "x-internal": true });
    expect(findBreaks(internal, routesIn({ paths: {} }))).toEqual([]);
    expect(findBreaks(surfaceOf(inline), internal)).toEqual(["routes: GET /things has gone"]);
  });
});
