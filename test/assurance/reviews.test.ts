import { randomUUID } from "node:crypto";
import { sql } from "drizzle-orm";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { queryRows } from "@/db/database";
import { reviewToMarkdown } from "@/lib/domain/assurance/reviews/markdown";
import { laneStateAt, tallyAt } from "@/lib/domain/assurance/reviews/playback";
import { exportHistory, listHistory } from "@/lib/services/assurance/history/read";
import { addActionItem, editActionItem, removeActionItem } from "@/lib/services/assurance/reviews/actions";
import { checkFix } from "@/lib/services/assurance/reviews/check-fix";
import { editReviewSummary } from "@/lib/services/assurance/reviews/edit-summary";
import { getFollowUps } from "@/lib/services/assurance/reviews/follow-ups";
import { getReview } from "@/lib/services/assurance/reviews/get";
import { reportKeeper } from "@/lib/services/assurance/reviews/keep-reports";
import { addReviewNote, editReviewNote, removeReviewNote } from "@/lib/services/assurance/reviews/notes";
import { closeReview, openReview } from "@/lib/services/assurance/reviews/open-and-close";
import { holdsUnderReview } from "@/lib/services/assurance/reviews/under-review";
import { placeHold } from "@/lib/services/engine/holds/place";
import { releaseHold } from "@/lib/services/engine/holds/release";
import { advanceRun } from "@/lib/services/engine/runs/advance";
import { killRuns } from "@/lib/services/engine/runs/kill";
import { startRun } from "@/lib/services/engine/runs/start";
import { Traffic } from "@/lib/services/shared/traffic";
import { createDatabase, servicesOn } from "@/test/support/database";
import { waitFor } from "@/test/support/wait";

let db = null;
let ann = null;
let bob = null;
const wholePass = reportKeeper(Number.POSITIVE_INFINITY);
/** As on a replica with no pause under way, which would cut the pass short. */
const keeper = (services) => wholePass({ ...services, traffic: new Traffic(1) });
const run = (statement: string) => queryRows(db.orm, sql.raw(statement));

beforeAll(async () => {
  db = await (await createDatabase()).open();
  const person = (name) => ({
    ...servicesOn(db),
    actor: { kind: "user", id: name.toLowerCase(), name, role: "operator" },
  });
  [ann, bob] = [person("Ann"), person("Bob")];
  await keeper(ann);
});
afterEach(async () => {
  for (const table of ["reviews", "hold_reports", "holds"]) await run(`delete from ${table}`);
});
afterAll(() => db.close());

async function keepReports() {
  await run("update hold_reports set due_at = now() - interval '1 s' where due_at is not null");
  await keeper(ann);
}

/** A hold of queued runs of a new agent. `change` rewrites their pauses, as if workers had been at them. */
async function held({ by = ann, agent = `a${randomUUID()}`, runs = 1, reason = null, change = "" } = {}) {
  await run(`insert into agents (name, overrides, created_at) values ('${agent}', '{}', now()) on conflict do nothing`);
  const runIds = [];
  while (runIds.length < runs) runIds.push((await startRun(by, { agent })).id);
  const { id: holdId } = await placeHold(by, { scope: { runIds }, reason });
  if (change) await run(`update pauses set idle = false, ${change} where hold_id = '${holdId}'`);
  return { holdId, runIds, agent, review: () => getReview(ann, { holdId }) };
}

const after = (ms: number) => `requested_at + interval '${ms} ms'`;
const took = (signalMs, drainMs, checkpointMs) =>
  `signalled_at = ${after(signalMs)}, drained_at = ${after(signalMs + drainMs)},
   stopped_at = ${after(signalMs + drainMs + checkpointMs)}`;
const codesOf = (review) => review.findings.map(({ code }) => code);

describe("a report", () => {
  test.each([
    [[1000, 24_000, 5000], "clean", []],
    [[1001, 10, 10], "warnings", ["slow_signal"]],
    [[10, 24_001, 10], "warnings", ["slow_drain"]],
    [[10, 10, 5001], "warnings", ["slow_checkpoint"]],
    [[1000, 24_001, 5000], "overdue", ["slow_drain"]],
  ])("of phases that took %j ms is %s, with %j", async ([signalMs, drainMs, checkpointMs], outcome, codes) => {
    const hold = await held({ change: took(signalMs, drainMs, checkpointMs) });
    await keepReports();
    const review = await hold.review();
    expect([review.outcome, codesOf(review)]).toEqual([outcome, codes]);
    expect(review.figures.totalMs).toBe(signalMs + drainMs + checkpointMs);
    expect(review.status).toBe(outcome === "overdue" ? "open" : "none");
  });

  test("counts every run, but lists only the slowest and cites only a few", async () => {
    const hold = await held({ runs: 35, change: took(2000, 0, 0) });
    const slowest = hold.runIds[20];
    await run(`update pauses set ${took(10, 9000, 10)} where run_id = '${slowest}'`);
    const review = await hold.review();
    expect(review.figures.runs.total).toBe(35);
    expect(review.findings).toMatchObject([{ code: "slow_signal", runs: 34, evidence: { length: 5 } }]);
    expect(review.lanes).toHaveLength(30);
    expect(review.slowest).toMatchObject({ runId: slowest, phase: "drain", totalMs: 9020 });
    expect(review.replay.tallies.at(-2)).toMatchObject({ pausing: 1, stopped: 34 });
  });

  test("does not blame a hold for a pause that had stopped before it", async () => {
    const first = await held({ change: "outcome = 'aborted', work_lost_ms = 700" });
    await run(`update pauses set stopped_at = stopped_at - interval '1 s' where hold_id = '${first.holdId}'`);
    const { id: holdId } = await placeHold(ann, { scope: { agent: first.agent } });
    const second = await getReview(ann, { holdId });
    expect(second).toMatchObject({ outcome: "clean", slowest: null, figures: { workLostMs: 0 } });
    expect(second.figures.stoppedAt).toBe(second.hold.createdAt);
  });

  test("says that a run's clock began under an earlier hold, and does not compare that pause with itself", async () => {
    const before = await held({ change: took(10, 5000, 10) });
    const { agent } = before;
    const first = await held({ agent, change: "requested_at = requested_at - interval '40 s'" });
    const { id: holdId } = await placeHold(ann, { scope: { runIds: first.runIds } });
    await run(`update pauses set stopped_at = now() where hold_id = '${first.holdId}'`);
    await keepReports();
    const review = await getReview(ann, { holdId });
    expect(review.comparisons).toMatchObject([{ holds: [{ holdId: before.holdId }] }]);
    const lines = reviewToMarkdown(review, "https://pausepoint.example").split("\n");
    const timed = lines.filter((line) => /took [\d.]+ s to stop/.test(line));
    expect(timed).toEqual(Array(3).fill(expect.stringMatching(/Its clock began [\d.]+ s before this hold/)));
  });

  test("is in doubt, as its hold is, while an earlier stop stays unconfirmed", async () => {
    const first = await held({ change: "outcome = 'worker_lost'" });
    await run(`update pauses set stopped_at = stopped_at - interval '1 s' where hold_id = '${first.holdId}'`);
    const hold = await placeHold(ann, { scope: { agent: first.agent } });
    const { figures, findings } = await getReview(ann, { holdId: hold.id });
    expect([hold.inDoubt, figures.runs.inDoubt]).toEqual([1, 1]);
    expect(findings).toMatchObject([{ code: "worker_lost", message: expect.stringContaining("an earlier hold") }]);
  });

  test("times a hold that 0.1.0 placed from its commit", async () => {
    const { holdId, review } = await held();
    await run(`update holds set requested_at = null where id = '${holdId}'`);
    const { hold, figures } = await review();
    expect(hold.requestedAt).toBe(hold.createdAt);
    expect(figures.totalMs).toBe(Date.parse(figures.stoppedAt) - Date.parse(hold.createdAt));
  });

  test("reads the resume of a run that was let go to its next effect from its last pause", async () => {
    const { runIds, review } = await held();
    await advanceRun(ann, { runId: runIds[0] });
    await placeHold(ann, { scope: { runIds } });
    const { figures, replay, lanes } = await review();
    expect(figures.resume).toMatchObject({ held: 1, interrupted: 0 });
    expect(replay.tallies.filter(({ resuming }) => resuming > 0)).toEqual([]);
    expect(laneStateAt(lanes[0], Number.POSITIVE_INFINITY)).toBe("stopped");
  });

  test("shows a run that was blocked at its release as stopped, until its blocker is cleared", async () => {
    const { holdId, runIds, review } = await held();
    const record = (type, at) =>
      run(`insert into events (at, type, run_id, data) values (${at}, '${type}', '${runIds[0]}', '{}')`);
    await record("run.blocked", "now() - interval '1 min'");
    const releasedAt = Date.parse((await releaseHold(ann, { holdId })).releasedAt);
    const stateAt = ({ lanes, replay }, ms) => {
      const state = laneStateAt(lanes[0], releasedAt + ms);
      expect(tallyAt(replay.tallies, releasedAt + ms)[state]).toBe(1);
      return state;
    };
    const blocked = await review();
    expect(blocked.figures.resume).toMatchObject({ held: 1, waiting: 0 });
    expect(stateAt(blocked, 60_000)).toBe("stopped");

    await record("run.unblocked", `to_timestamp(${releasedAt + 60_000} / 1000.0)`);
    const cleared = await review();
    expect([stateAt(cleared, 59_000), stateAt(cleared, 61_000)]).toEqual(["stopped", "resuming"]);
  });

  test("of a drill's hold opens no review", async () => {
    const hold = await held({ change: "outcome = 'worker_lost'" });
    await run(`update holds set source = 'drill' where id = '${hold.holdId}'`);
    await keepReports();
    expect(await hold.review()).toMatchObject({ outcome: "failed", status: "none" });
  });
});

describe("a review", () => {
  const refusal = (code, message = "") => ({ code, message: expect.stringContaining(message) });

  test("lets one of two simultaneous edits win, and tells the other whose it was", async () => {
    const { holdId, review } = await held();
    const results = await Promise.allSettled(
      [ann, bob].map((who) => editReviewSummary(who, { holdId, summary: `By ${who.actor.name}`, version: 0 })),
    );
    const { summary, status } = await review();
    expect([status, summary.version, summary.text]).toEqual(["open", 1, `By ${summary.editedBy.name}`]);
    expect(results.flatMap(({ reason }) => reason ?? [])).toMatchObject([refusal("conflict", summary.editedBy.name)]);
  });

  test("refuses a change to, or the removal of, a note or an action item that has moved on", async () => {
    const { holdId, review } = await held();
    const { id: noteId } = await addReviewNote(ann, { holdId, at: "2030-01-01T01:00:00+01:00", text: "First" });
    const { id: actionId } = await addActionItem(ann, { holdId, text: "Mend it", owner: "Bob", link: "" });
    await editReviewNote(bob, { holdId, noteId, version: 1, text: "Second" });
    await editActionItem(bob, { holdId, actionId, version: 1, link: "https://tracker.example/1" });
    for (const attempt of [
      () => editReviewNote(ann, { holdId, noteId, version: 1, text: "Third" }),
      () => removeReviewNote(ann, { holdId, noteId, version: 1 }),
      () => editActionItem(ann, { holdId, actionId, version: 1, done: true }),
      () => removeActionItem(ann, { holdId, actionId, version: 1 }),
    ])
      await expect(attempt()).rejects.toMatchObject(refusal("conflict", "Bob"));
    const elsewhere = { holdId: (await held()).holdId, noteId, version: 2 };
    await expect(removeReviewNote(ann, elsewhere)).rejects.toMatchObject(refusal("not_found"));
    expect(await review()).toMatchObject({
      notes: [{ text: "Second", at: "2030-01-01T00:00:00.000Z" }],
      actions: [{ text: "Mend it", owner: "Bob", link: "https://tracker.example/1", doneAt: null }],
    });
    await removeReviewNote(ann, { holdId, noteId, version: 2 });
    await removeActionItem(ann, { holdId, actionId, version: 2 });
    expect(await review()).toMatchObject({ notes: [], actions: [] });
  });

  test.each(["javascript:alert(1)", "data:text/html,x", "//tracker.example", "https://", "https://a b"])(
    "refuses the link %s",
    async (link) => {
      const input = { holdId: randomUUID(), text: "Mend it", link };
      await expect(addActionItem(ann, input)).rejects.toMatchObject(refusal("invalid_input", "link:"));
    },
  );

  test("once closed, takes only changes to its action items and checks of the fix", async () => {
    const { holdId, agent } = await held();
    const { id: actionId } = await addActionItem(ann, { holdId, text: "Mend it" });
    await releaseHold(ann, { holdId });
    await closeReview(bob, { holdId });
    const summary = { holdId, summary: "Late", version: 0 };
    await expect(editReviewSummary(ann, summary)).rejects.toMatchObject(refusal("wrong_state", "Bob"));

    const openActions = async () => (await getFollowUps(ann)).actions.items.map(({ id }) => id);
    expect(await openActions()).toContain(actionId);
    await editActionItem(ann, { holdId, actionId, version: 1, done: true });
    expect(await openActions()).not.toContain(actionId);

    const check = { holdId, agent, kind: "synthetic" };
    expect((await checkFix(ann, check)).checks).toMatchObject([{ agent, status: "running" }]);
    await expect(checkFix(bob, check)).rejects.toMatchObject(refusal("conflict"));

    await openReview(ann, { holdId });
    expect((await editReviewSummary(ann, summary)).summary.text).toBe("Late");
  });

  test("stays closed, until a failure turns up that it was not closed with", async () => {
    const { holdId, runIds, review } = await held({ change: "outcome = 'worker_lost'" });
    await releaseHold(ann, { holdId });
    await closeReview(ann, { holdId });
    await keepReports();
    expect((await review()).status).toBe("closed");

    await run(`update hold_reports set due_at = null where hold_id = '${holdId}'`);
    await run(`insert into stray_writes (id, run_id, agent, pause_id, kind, leaked, description, reported_at)
      select id, run_id, agent, id, 'untracked_request', true, 'POST bank.example', now() from pauses where hold_id = '${holdId}'`);
    await run(`insert into events (at, type, run_id, data) values (now(), 'write.strayed', '${runIds[0]}', '{}')`);
    await waitFor("it to open again", async () => {
      await keeper(ann);
      return (await review()).status === "open";
    });
    expect(codesOf(await review())).toEqual(["leaked_effect", "worker_lost"]);
  });

  test("keeps its runs from retention while it is open, and reads the same once they are gone", async () => {
    const { holdId, runIds, review } = await held({ change: "outcome = 'worker_lost'" });
    await killRuns(ann, { runIds, reason: "Done with it" });
    await releaseHold(ann, { holdId });
    const back = (...columns) => columns.map((column) => `${column} = ${column} - interval '1 hour'`).join(", ");
    await run(`update holds set ${back("requested_at", "created_at", "released_at")} where id = '${holdId}'`);
    await run(`update runs set ${back("created_at", "finished_at")} where id = '${runIds[0]}'`);
    await run(
      `update pauses set ${back("requested_at", "signalled_at", "drained_at", "stopped_at")} where hold_id = '${holdId}'`,
    );
    const isKept = async () =>
      (await queryRows(db.orm, sql`select 1 where ${holdId}::uuid in ${holdsUnderReview}`)).length;
    await keepReports();
    expect(await isKept()).toBe(1);
    const closed = await closeReview(ann, { holdId });
    expect(await isKept()).toBe(0);

    for (const table of ["pauses", "hold_members", "events"])
      await run(`delete from ${table} where run_id = '${runIds[0]}'`);
    await run(`delete from runs where id = '${runIds[0]}'`);
    expect(await review()).toEqual(closed);
    await run(`update hold_reports set due_at = now() where hold_id = '${holdId}'`);
    await keepReports();
    expect(await review()).toEqual(closed);
    expect(closed).toMatchObject({ findings: [{ code: "worker_lost" }], lanes: [{ runId: runIds[0] }] });
    expect(closed.curve.going).toMatchObject([{ runs: 1 }, { runs: 0 }]);
  });
});

test("the history is searched, filtered, paged and exported, and a finding is seen to recur", async () => {
  const agent = "history";
  const slow = await held({ agent, reason: "100% of Refunds", change: took(10, 40_000, 10) });
  const drill = await held({ agent, by: bob, change: took(10, 25_000, 10) });
  await run(`update holds set source = 'drill' where id = '${drill.holdId}'`);
  const clean = await held({ agent, by: bob, runs: 2, reason: "=1+1" });
  await killRuns(ann, { runIds: clean.runIds, reason: "Runaway" });
  await editReviewSummary(ann, { holdId: clean.holdId, summary: "A false alarm", version: 0 });
  await keepReports();

  const { items } = await listHistory(ann, { agent });
  expect(items.map(({ outcome }) => outcome)).toEqual(["killed", "clean", "warnings", "overdue"]);
  expect(items[0]).toMatchObject({ runs: 2, holdId: clean.holdId, source: "operator" });
  const places = async (filters) =>
    (await listHistory(ann, { agent, ...filters })).items.map((found) => items.findIndex(({ id }) => id === found.id));
  for (const [filters, expected] of [
    [{ q: "refunds 100%" }, [3]],
    [{ q: "%" }, [3]],
    [{ q: "false alarm" }, [1]],
    [{ q: clean.runIds[1].slice(0, 13) }, [0, 1]],
    [{ q: slow.holdId.slice(0, 13) }, [3]],
    [{ by: "Bob" }, [1, 2]],
    [{ by: "ann" }, [0, 3]],
    [{ source: "drill" }, [2]],
    [{ drills: "hide" }, [0, 1, 3]],
    [{ outcome: "overdue" }, [3]],
    [{ outcome: "killed" }, [0]],
    [{ finding: "slow_drain" }, [2, 3]],
    [{ from: items[2].createdAt, to: items[0].createdAt }, [1, 2]],
    [{ agent: "nobody" }, []],
  ])
    expect([filters, await places(filters)]).toEqual([filters, expected]);

  const { nextCursor: cursor } = await listHistory(ann, { agent, limit: 1 });
  expect(await places({ cursor, limit: 2 })).toEqual([1, 2]);
  await expect(listHistory(ann, { from: "yesterday" })).rejects.toMatchObject({ code: "invalid_input" });

  let csv = "";
  for await (const chunk of exportHistory(ann, { agent, by: "Bob" })) csv += chunk;
  expect(csv.trimEnd().split("\r\n")).toHaveLength(3);
  expect(csv).toContain(`"Bob","operator","'=1+1","clean",2,`);

  const recurring = (await getFollowUps(ann)).recurring.items.filter((one) => one.agent === agent);
  expect(recurring).toMatchObject([{ code: "slow_drain", holds: 2, lastHoldId: drill.holdId }]);
});
