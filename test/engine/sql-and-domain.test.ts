// Some conditions exist twice: in the domain for one run in memory, and in SQL for lists, counts and signals. If the two
// disagreed, a page could count a run as stopped that the gate lets through.
import { randomUUID } from "node:crypto";
import { and, type SQL } from "drizzle-orm";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { insertInto, readTogether, writeTogether } from "@/db/bulk";
import type { Database } from "@/db/database";
import { holds, operations, runs } from "@/db/schema";
import { holdsCovering, inScope } from "@/lib/domain/engine/model/scope";
import { createRun } from "@/lib/domain/engine/run/create";
import { RunDraft } from "@/lib/domain/engine/run/draft";
import { hasOpenEffect } from "@/lib/domain/engine/run/follow-holds";
import { operationFor } from "@/lib/domain/engine/run/journal";
import { toRunSummary } from "@/lib/domain/engine/views/run";
import { refOf, systemActor } from "@/lib/domain/shared/actors";
import {
  notYetReachedBy,
  shownStatus,
  withIds,
  withinScope,
  withOpenEffect,
} from "@/lib/services/engine/queries/filters";
import { readWorld, worldQueriesAbout } from "@/lib/services/engine/queries/world";
import { isFinished, runStatuses } from "@/sdk/src/protocol";
import { createDatabase } from "@/test/support/database";

const actor = refOf(systemActor);
const HOLDS = 3;

// Near misses: a name that contains another, another case, an empty value, and text that means something in JSON or SQL.
const agent = fc.constantFrom("pay", "pay.out", "Pay");
const labels = fc.dictionary(
  fc.constantFrom("team", "Team", "constructor", 'a"b'),
  fc.constantFrom("1", "1.0", "", "%"),
  {
    maxKeys: 2,
    noNullPrototype: true,
  },
);
const runPlan = fc.record({
  agent,
  labels,
  parentAt: fc.option(fc.nat(), { freq: 3 }),
  status: fc.constantFrom(...runStatuses),
  byHold: fc.array(fc.constantFrom("not reached", "reached", "released"), { minLength: HOLDS, maxLength: HOLDS }),
});
const holdPlan = fc.record({
  scope: fc.oneof(
    fc.record({ runsAt: fc.array(fc.nat(), { minLength: 1, maxLength: 3 }) }),
    fc.record({ agent }),
    fc.record({ labels: labels.filter((some) => Object.keys(some).length > 0) }),
    fc.record({ agent, labels: labels.filter((some) => Object.keys(some).length > 0) }),
    fc.record({ effect: fc.constant("mail"), agent }, { requiredKeys: ["effect"] }),
    fc.constant({ all: true }),
  ),
  synced: fc.boolean(),
  isReleased: fc.constantFrom(false, false, false, true),
});
const fleets = fc.sample(
  fc.tuple(fc.array(runPlan, { minLength: 12, maxLength: 12 }), fc.array(holdPlan, { maxLength: HOLDS })),
  { seed: 1, numRuns: 90 },
);

let db: Database;
const cases = [];

/** Stores the runs and holds of one generated case. Only its own holds stand, until the next case is stored. */
async function store([runPlans, holdPlans]) {
  await db.orm.delete(holds);
  const empty = await readWorld(db.orm);
  const family = [];
  for (const { agent, labels, parentAt, status } of runPlans) {
    const parent = parentAt === null ? undefined : family[parentAt % family.length];
    const start = { id: randomUUID(), agent, labels: parent?.labels ?? labels, isDrill: false, startedBy: actor };
    const { run } = createRun(empty, { ...start, input: "null", parent });
    family.push({
      ...run,
      status,
      finishedAt: isFinished(status) ? empty.now : null,
      holdIds: [],
      releasedHoldIds: [],
    });
  }
  const placed = holdPlans.map(({ scope: { runsAt, ...named }, synced, isReleased }, at) => {
    const scope = runsAt ? { runIds: runsAt.map((index) => family[index % family.length].id) } : named;
    const hold = {
      id: randomUUID(),
      scope,
      synced,
      source: "api",
      placedBy: actor,
      createdAt: empty.now,
      releasedAt: isReleased ? empty.now : null,
    };
    for (const [index, run] of family.entries()) {
      const state = runPlans[index].byHold[at];
      if (state === "released") run.releasedHoldIds.push(hold.id);
      // A hold is `synced` only once it has reached every run that it covers.
      else if (((synced && !scope.effect) || state === "reached") && inScope(scope, run)) run.holdIds.push(hold.id);
    }
    return hold;
  });
  await writeTogether(db.orm, [insertInto(runs, family), insertInto(holds, placed)]);
  const [one] = family.slice(-1);
  return {
    family,
    world: await readWorld(db.orm),
    one,
    holdsReadForOne: (await readTogether(db.orm, worldQueriesAbout([one]))).holds,
  };
}

beforeAll(async () => {
  db = await (await createDatabase()).open();
  for (const fleet of fleets) cases.push(await store(fleet));
});
afterAll(() => db.close());

const idsOf = (records) => records.map(({ id }) => id).sort();

/** Compares a condition with a rule over every case, and checks that the cases fall on both sides of it. */
async function expectSameRuns(conditionOf: (hold) => SQL, rule: (hold, run) => boolean) {
  const verdicts = new Set();
  for (const { family, world } of cases) {
    for (const hold of world.holds) {
      const found = await db.orm
        .select({ id: runs.id })
        .from(runs)
        .where(and(withIds(idsOf(family)), conditionOf(hold)));
      expect(idsOf(found), JSON.stringify(hold.scope)).toEqual(idsOf(family.filter((run) => rule(hold, run))));
      for (const run of family) verdicts.add(`${Object.keys(hold.scope)} ${rule(hold, run)}`);
    }
  }
  expect(verdicts.size).toBeGreaterThanOrEqual(7);
}

test("`withinScope` finds the runs that `inScope` accepts", () =>
  expectSameRuns(
    ({ scope }) => withinScope(scope),
    ({ scope }, run) => inScope(scope, run),
  ));

test("`notYetReachedBy` finds the unfinished runs that `holdsCovering` gives a hold that their rows lack", () =>
  expectSameRuns(
    notYetReachedBy,
    (hold, run) => run.finishedAt === null && holdsCovering([hold], run).length > 0 && !run.holdIds.includes(hold.id),
  ));

test("`withOpenEffect` finds the runs that `hasOpenEffect` accepts", async () => {
  const fates = ["held", "in_flight", "unknown", "succeeded", "failed", "dropped"].map((status) => ({ status }));
  const names = [{ key: "mail" }, { label: "mail" }, { key: "mail", label: "Mail" }, { key: "mail", kind: "call" }];
  const [family, { world }] = [cases.flatMap((each) => each.family), cases[0]];
  const drafts = [...fates, { status: "failed", ambiguous: true }]
    .flatMap((fate) => names.map((name) => ({ ...fate, ...name })))
    .map((change, index) => {
      const draft = new RunDraft(family[index], world);
      draft.changeOperation(operationFor(draft, "other", "effect"), change);
      return draft;
    });
  const stored = drafts.flatMap((draft) => [...draft.operations.values()]);
  await writeTogether(db.orm, [insertInto(operations, stored)]);
  const found = await db.orm.select({ id: runs.id }).from(runs).where(withOpenEffect("mail"));
  await db.orm.delete(operations);
  expect(found).toHaveLength(8);
  expect(idsOf(found)).toEqual(idsOf(drafts.filter((draft) => hasOpenEffect(draft, "mail")).map(({ run }) => run)));
});

test("`shownStatus` gives the status of a run's summary", async () => {
  const changed = new Set();
  for (const { family, world } of cases) {
    const found = await db.orm
      .select({ id: runs.id, status: shownStatus(world) })
      .from(runs)
      .where(withIds(idsOf(family)));
    for (const run of family) {
      const { status } = toRunSummary(run, null, world, new Map());
      expect(found.find(({ id }) => id === run.id).status, `a row that says ${run.status}`).toBe(status);
      if (status !== run.status) changed.add(run.status);
    }
  }
  expect([...changed].sort()).toEqual(["paused", "queued", "resuming", "running"]);
});

test("`worldQueriesAbout` leaves out no hold that covers the runs that it is given", () => {
  for (const { world, one, holdsReadForOne } of cases) {
    expect(holdsCovering(holdsReadForOne, one)).toEqual(holdsCovering(world.holds, one));
  }
  expect(cases.some(({ world, holdsReadForOne }) => holdsReadForOne.length < world.holds.length)).toBe(true);
});
