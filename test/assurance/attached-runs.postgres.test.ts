import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { createWorker, defineAgent } from "pausepoint/sdk";
import { describe, test } from "vitest";
import { queryRows } from "@/db/database";
import { describeOutcome } from "@/lib/client/engine/run/pause-words";
import { describeEffects, leadOfHeadline } from "@/lib/domain/assurance/reviews/words";
import { attachTo } from "@/test/support/attached";
import { startCompany } from "@/test/support/company";
import { checkOf, drillsClient, reasonsOf } from "@/test/support/drills";
import { waitFor } from "@/test/support/wait";

const company = await startCompany();
const { root, url, token } = company;
const drills = drillsClient(root);
const attach = (fields = {}) => attachTo(company, fields);

const textOf = async (path) => (await fetch(url + path, { headers: { authorization: `Bearer ${token}` } })).text();
const statusesOf = ({ checks }) => Object.fromEntries(checks.map(({ code, status }) => [code, status]));
const codesThat = ({ checks }, wanted) => checks.filter(({ status }) => status === wanted).map(({ code }) => code);
const shortBudget = ({ agent }) =>
  root.send("PATCH", `/agents/${agent}`, { budget: { signalMs: 100, drainMs: 200, checkpointMs: 100 } });
const alertOf = ({ id }, wanted) =>
  waitFor(`the alert ${wanted}`, async () =>
    (await root.get("/alerts")).items.find(({ kind, runIds }) => kind === wanted && runIds.includes(id)),
  );
const reviewOf = (hold, isReady) =>
  waitFor("the review", async () => {
    const review = await root.get(`/holds/${hold.id}/review`);
    return isReady(review) && review;
  });
const overReviewOf = (hold) => reviewOf(hold, ({ figures }) => figures.resume.released > 0);
const historyOf = ({ agent }, isReady) =>
  waitFor("the history", async () => (await root.get(`/history?agent=${agent}`)).items.find(isReady));

/** A live drill that catches one effect open. `meanwhile` is what the agent does while it drains. */
async function drillDraining(session, meanwhile = (effect) => session.end(effect, "succeeded")) {
  const effect = await session.ask(randomUUID());
  const id = await drills.start(session.agent, "live");
  await session.until("pausing");
  await meanwhile(effect, id);
  return drills.ended(id);
}

// Only three drills may begin at once, and the others wait their turn.
describe.concurrent("a drill of attached runs", () => {
  test("passes on the drain and the gate alone, and earns trust with no worker", async ({ expect }) => {
    const session = await attach();
    expect(await drills.trust(session.agent)).toMatchObject({
      attachedOnly: true,
      reasons: [{ code: "never_drilled" }],
    });
    const drill = await drillDraining(session, async (effect) => {
      expect(await session.ask("next")).toMatchObject({ decision: "held" });
      await session.end(effect, "succeeded");
    });
    expect(drill).toMatchObject({ status: "passed", attachedRuns: 1, version: null, code: [] });
    expect(codesThat(drill, "passed")).toEqual(["gate", "drain", "no_leaks"]);
    expect(codesThat(drill, "skipped")).toHaveLength(8);
    expect(drill.summary).toMatch(
      /^The tools of 1 attached run stopped .* nothing of a checkpoint or a resume.* refused/,
    );
    expect(await session.ask("next")).toMatchObject({ decision: "admitted" });

    const { verdict, figures } = await drills.trust(session.agent);
    expect(verdict).toBe("trusted");
    expect(figures).toMatchObject({
      resumes: { total: 0 },
      latency: { signal: null, drain: { count: 1 }, checkpoint: null, total: { count: 1 } },
    });
  });

  test("shows nothing of an idle run, unless that asks while it is held", async ({ expect }) => {
    const session = await attach();
    await session.end(await session.ask("before"), "succeeded");
    const silent = await drills.run(session.agent, "live");
    expect(silent).toMatchObject({ status: "inconclusive", summary: expect.stringContaining("nothing shows") });
    expect(codesThat(silent, "passed")).toEqual([]);

    const id = await drills.start(session.agent, "live", { holdMs: 600_000 });
    const { holdIds } = await drills.at(id, "holding");
    await session.ask("held");
    await root.post(`/holds/${holdIds[0]}/release`);
    const asked = await drills.ended(id);
    expect([asked.status, statusesOf(asked)]).toMatchObject(["passed", { gate: "passed", drain: "skipped" }]);
  });

  test("fails and releases its hold by itself when an effect never ends", async ({ expect }) => {
    const session = await attach();
    await shortBudget(session);
    await session.ask("endless", { timeoutMs: 600_000 });
    const drill = await drills.run(session.agent, "live");
    expect(await session.until("running")).toMatchObject({ holdIds: [] });
    expect(codesThat(drill, "failed")).toEqual(["drain"]);
    expect(checkOf(drill, "drain").advice).toContain("reports the end of every effect");
    expect(checkOf(drill, "no_leaks")).toMatchObject({ status: "inconclusive", message: "No run stopped." });
    expect(await drills.trust(session.agent)).toMatchObject({ verdict: "broken" });
  });

  test("does not pass a drain that ended in doubt, and the doubt counts until it is settled", async ({ expect }) => {
    const session = await attach();
    await drillDraining(session);
    let unknown = null;
    const drill = await drillDraining(session, async (effect) => {
      unknown = await session.end(effect, "unknown");
    });
    expect(drill.status).toBe("inconclusive");
    expect(statusesOf(drill)).toMatchObject({ drain: "inconclusive", no_leaks: "inconclusive" });
    expect(await drills.trust(session.agent)).toMatchObject({
      verdict: "at_risk",
      reasons: [{ code: "effects_unknown", runId: session.id }],
    });
    await session.decide(unknown, "resolve", { happened: false });
    expect(await drills.trust(session.agent)).toMatchObject({ verdict: "trusted" });
  });

  test("that a schedule tries again waits for the agent's tools, and not for a worker", async ({ expect }) => {
    const session = await attach();
    const { agent } = session;
    await root.post("/drill-schedules", { agent, kind: "live", holdMs: 0 });
    const owed = sql`jsonb_build_object('dueAt', ${Date.now()}::bigint, 'attempt', 2)`;
    await company.server.services.db.orm.execute(sql`update drill_schedules set owed = ${owed} where agent = ${agent}`);
    const latest = async (path) => (await root.get(`${path}?agent=${agent}`)).items[0];
    expect(await waitFor("the delay", async () => (await latest("/drill-schedules")).delayedBy)).toBe("no_activity");
    await session.end(await session.ask("a"), "succeeded");
    expect(await waitFor("the retry", () => latest("/drills"))).toMatchObject({ attempt: 2 });
  });

  test("of a kind that needs a worker is refused, however it is asked for", async ({ expect }) => {
    const session = await attach();
    const { agent } = session;
    const hold = await session.pause();
    const schedule = await root.post("/drill-schedules", { agent, kind: "live" });
    for (const kind of ["synthetic", "restore"]) {
      const refusals = await Promise.all([
        root.send("POST", "/drills", { agent, kind }),
        root.send("POST", "/drill-schedules", { agent, kind }),
        root.send("PATCH", `/drill-schedules/${schedule.id}`, { kind }),
        root.send("POST", `/holds/${hold.id}/review/checks`, { agent, kind }),
        root.send("POST", "/drill-schedules/bulk", { agents: [agent], kind }),
      ]);
      for (const { status, body } of refusals)
        expect([status, body.error.message]).toEqual([
          400,
          expect.stringMatching(/^(kind|agents): .* only a live drill/),
        ]);
      const { leftOut } = await root.post("/drill-schedules/bulk/preview", { agents: [agent], kind });
      expect(leftOut).toMatchObject([{ code: "attached" }]);
    }
    expect(await drills.trust(agent)).toMatchObject({ hasSchedule: true, drills: [] });
  });

  test("proves nothing of the same agent's workers, and takes both kinds in turn", async ({
    expect,
    onTestFinished,
  }) => {
    const name = `a${randomUUID()}`;
    const budget = { signalMs: 10_000, drainMs: 10_000, checkpointMs: 10_000 };
    const agent = defineAgent({
      name,
      budget,
      init: () => ({}),
      async step(state, ctx) {
        await ctx.call("think", ({ signal }) => setTimeout(600_000, undefined, { signal }));
        return state;
      },
    });
    const worker = createWorker({ url, token, agents: [agent], onError: () => {} });
    await worker.start();
    onTestFinished(() => worker.stop());
    const session = await attach({ agent: name });
    expect(await drillDraining(session)).toMatchObject({ status: "passed" });
    const unproven = await drills.trust(name);
    expect([unproven.attachedOnly, reasonsOf(unproven), unproven.provenAt]).toEqual([false, ["never_drilled"], null]);

    await attach({ agent: name, key: "other" });
    const { id } = await root.post("/runs", { agent: name, input: null });
    await waitFor("the call", async () => (await root.get(`/runs/${id}`)).inFlight.length > 0);
    expect(await drills.run(name, "restore")).toMatchObject({ status: "passed", runIds: [id] });
    const mixed = await drills.run(name, "live", { sampleSize: 2 });
    expect(mixed).toMatchObject({ status: "passed", attachedRuns: 1, version: 1, runIds: [id, expect.any(String)] });
    expect(statusesOf(mixed)).toMatchObject({ progress: "passed", replay: "skipped", gate: "skipped" });
    const { verdict, figures } = await drills.trust(name);
    expect(verdict).toBe("trusted");
    expect(figures).toMatchObject({
      resumes: { succeeded: 1, total: 1 },
      latency: { signal: { count: 1 }, checkpoint: { count: 1 }, drain: { count: 2 } },
    });
  });
});

describe.concurrent("a hold on attached runs", () => {
  test("has a review that claims no checkpoint or resume, and lists rejections", async ({ expect }) => {
    const session = await attach();
    const effect = await session.ask("a");
    const hold = await session.pause();
    await session.until("pausing");
    await session.end(effect, "succeeded");
    await session.decide(await session.ask("b", { name: "wipe" }), "reject", { reason: "Not *that* folder" });
    await hold.resume();
    const review = await overReviewOf(hold);
    expect(review).toMatchObject({
      outcome: "clean",
      agents: [{ runs: 1, attachedRuns: 1 }],
      figures: {
        runs: { attached: 1, calledOff: 0 },
        effects: { drained: 1, rejected: 1 },
        resume: { succeeded: 0, waiting: 0, held: 0, released: 1 },
      },
      rejections: [{ runId: session.id, name: "wipe", note: expect.stringContaining("Not *that* folder") }],
    });
    expect(review.replay.tallies.at(-1)).toMatchObject({ stopped: 0, resuming: 0, resumed: 0, released: 1 });
    expect(review.draftSummary).toMatch(
      /The tools of the run stopped .* had no checkpoint\..* allowed its tools again/,
    );
    const markdown = await textOf(`/api/v1/holds/${hold.id}/review.md`);
    expect(markdown).toContain("| Work lost | not known for attached runs |");
    expect(markdown).toMatch(/## Rejected effects\n\n- \[Attached run .*Not \\\*that\\\* folder/);
    expect(markdown).not.toMatch(/Checkpoint:|Signal:|resumed/);

    await root.post(`/runs/${session.id}/kill`, { reason: "Done" });
    for (const kind of ["hold", "kill"])
      expect(await historyOf(session, (row) => row.kind === kind)).toMatchObject({ attachedRuns: 1, workLostMs: null });
    const [heading, ...rows] = (await textOf(`/api/v1/history.csv?agent=${session.agent}`)).trim().split("\r\n");
    expect([heading, ...rows].map((line) => line.split(",").at(-1))).toEqual(["attached_runs", "1", "1"]);
  });

  test("that is released during the drain never reads as stopped, and is no sample", async ({ expect }) => {
    const session = await attach();
    await session.ask("a");
    const hold = await session.pause();
    await session.until("pausing");
    await hold.resume();
    const review = await overReviewOf(hold);
    expect(review).toMatchObject({
      outcome: "warnings",
      figures: { totalMs: null, runs: { calledOff: 1 } },
      findings: [{ code: "called_off", message: expect.stringContaining('"pay" still open') }],
      comparisons: [],
    });
    expect(review.draftSummary).toContain("never stopped");
    expect(await textOf(`/api/v1/holds/${hold.id}/review.md`)).toContain("before it had stopped |\n| Runs |");
    const harmless = await drills.trust(session.agent);
    expect(harmless.figures).toMatchObject({ overruns: 0, stops: { total: 0 }, latency: { total: null } });
    expect(await textOf("/metrics")).not.toContain(`p95_seconds{agent="${session.agent}"}`);
  });

  test("that is overdue raises an alert, and counts against the agent even if it is then released", async ({
    expect,
  }) => {
    const session = await attach();
    await shortBudget(session);
    await session.ask("a");
    const hold = await session.pause();
    expect((await alertOf(session, "pause_overdue")).message).toMatch(/^Attached run .* "pay"\. .* cannot interrupt/);
    // The server's own stalls are taken off a pause's time, so it must be late even without those.
    await waitFor("the overrun", async () => reasonsOf(await drills.trust(session.agent)).includes("overruns"));
    await hold.resume();
    const { outcome, draftSummary, findings } = await overReviewOf(hold);
    expect(findings.map(({ code }) => code)).toEqual(expect.arrayContaining(["called_off", "slow_drain"]));
    expect([outcome, draftSummary]).toEqual(["overdue", expect.stringContaining("had not stopped after")]);
    const { figures, ...trust } = await waitFor("the tally", async () => {
      const now = await drills.trust(session.agent);
      return now.figures.overruns > 0 && now;
    });
    expect([reasonsOf(trust), figures.latency.total]).toEqual([["never_drilled", "overruns"], null]);
  });

  test("is in doubt when an end does not come, and has leaked if it comes late", async ({ expect }) => {
    const session = await attach();
    const effect = await session.ask("a", { timeoutMs: 300 });
    const hold = await session.pause();
    expect((await alertOf(session, "stop_in_doubt")).message).toMatch(/^Attached run /);
    await session.end(effect, "succeeded");
    expect((await alertOf(session, "leak")).message).not.toContain("worker");
    const { findings } = await reviewOf(hold, ({ findings }) => findings.length === 2);
    expect(findings).toMatchObject([
      { code: "leaked_effect", advice: expect.stringContaining("timeoutMs") },
      { code: "unknown_effect", advice: expect.stringContaining("reports the end of every effect") },
    ]);
    const { reasons } = await drills.trust(session.agent);
    expect(reasons.at(-1)).toMatchObject({ code: "leaks", nextStep: expect.stringContaining("timeoutMs") });
  });

  test("that was in doubt says how that was settled, in its review and in its run's pause", async ({ expect }) => {
    const session = await attach();
    const effect = await session.ask("a", { details: 1 });
    const hold = await session.pause();
    await session.until("pausing");
    await session.end(effect, "unknown");
    await session.ask("b", { details: 1 });
    const told = async () => {
      const [pause] = (await root.get(`/runs/${session.id}/pauses`)).items;
      return [describeOutcome(pause), ...pause.settledDoubts];
    };
    expect(await told()).toEqual(["Not clean: in doubt"]);
    await hold.resume();
    // Somebody may settle it long after the report has become final.
    const makeFinal = sql`update hold_reports set due_at = null
      where hold_id = ${hold.id} and report -> 'hold' ->> 'releasedAt' is not null returning hold_id`;
    await waitFor("the report", async () => (await queryRows(company.server.services.db.orm, makeFinal)).length > 0);
    await session.decide(effect, "resolve", { happened: true });

    const review = await reviewOf(hold, ({ figures }) => figures.effects.settled > 0);
    const decision = `${review.hold.placedBy.name} has since said that it happened.`;
    expect(await told()).toEqual([
      "In doubt at the stop, since settled",
      `When the run stopped, nobody knew whether "pay" had happened. ${decision}`,
    ]);
    expect(review.findings).toMatchObject([
      { message: expect.stringContaining(decision), advice: expect.stringMatching(/^Check that the agent reports/) },
    ]);
    expect(review.draftSummary).toContain('but that stop was in doubt. The effect "pay" became unknown.');
    expect(describeEffects(review.figures)).toBe("1 of unknown outcome (since settled)");
    expect(leadOfHeadline(review)).toBe("Tools stopped, but in doubt: ");
    const { activities } = await root.get(`/dashboard/runs/${session.id}/timeline`);
    const effects = activities.filter(({ track }) => track === "effects");
    expect(effects.map(({ subject }) => subject.duplicate)).toEqual([undefined, true]);
  });

  test("is forecast from the open effects alone", async ({ expect }) => {
    const session = await attach();
    const forecast = async () => (await root.post("/forecasts", { scopes: [{ runIds: [session.id] }] })).items[0];
    expect(await forecast()).toMatchObject({ expectedMs: 0, upperMs: 0, effectsInFlight: 0 });
    await session.ask("open");
    expect(await forecast()).toBeNull();
    for (const key of ["a", "b", "c"]) await session.end(await session.ask(key), "succeeded");
    expect(await waitFor("a forecast", forecast)).toMatchObject({ effectsInFlight: 1, beyondHistory: true });
  });
});

test.concurrent("a repeat that waits raises one alert, although its run is running", async ({ expect }) => {
  const session = await attach();
  await session.end(await session.ask("a", { details: 1 }), "unknown");
  for (const key of ["b", "c"]) await session.ask(key, { details: 1 });
  expect(await alertOf(session, "repeat_waiting")).toMatchObject({ count: 1, agents: [session.agent] });
  const metrics = await textOf("/metrics");
  for (const name of ["runs", "attached_runs"])
    expect(metrics).toContain(`pausepoint_${name}{agent="${session.agent}",status="running"} 1`);
  expect(metrics).toContain("pausepoint_attached_repeats_waiting 2");
});
