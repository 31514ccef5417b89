// The moments here are too narrow to reach with a real worker, so the test sends each item itself.
import { expect, test } from "vitest";
import { breaksOlder, readMigrations } from "@/db/migrate";
import { resolveEffect } from "@/lib/services/engine/effects/decide";
import { placeHold } from "@/lib/services/engine/holds/place";
import { followRun } from "@/lib/services/engine/streams/follow";
import { readPages } from "@/lib/services/engine/streams/pages";
import { limits } from "@/sdk/src/protocol";
import { advanceClock } from "@/test/support/clock";
import { openEngine } from "@/test/support/engine";
import { brief } from "@/test/support/streams";
import { waitFor } from "@/test/support/wait";

const chunks = (key: string, word: string, more = {}) => ({ type: "chunks", key, values: [`"${word}"`], ...more });
const started = { type: "call_started", key: "model" };
const intent = (key: string, idempotent: boolean) => ({
  type: "effect_intent",
  key,
  kind: "effect",
  idempotent,
  reconcilable: false,
});

/** What a reader that connects now is sent first. */
async function firstPage({ caller }, runId: string) {
  const [items, leaving] = [[], new AbortController()];
  const send = (events) => items.push(...events.flatMap(({ data }) => data ?? []));
  await followRun(caller, { runId }, () => ({ ended: leaving.signal, isBackedUp: false, send, end() {} }));
  await waitFor("its first page", () => items.length > 0);
  leaving.abort();
  return brief(items);
}

test("a stop that was only vouched for retracts its call before it says `paused`, and unread runs store nothing", async () => {
  const engine = await openEngine();
  const runs = await engine.runningRuns(24);
  await engine.worker.commit(runs.map(({ partWith }) => partWith(started)));
  await runs[0].send(chunks("model", "word"));
  await placeHold(engine.caller, { scope: { all: true } });
  const stopped = { type: "stopped", cause: "pause", abortedCalls: 1, abortedCallMs: 1, sinceSignalMs: 0, drainMs: 0 };
  await engine.worker.commit(runs.map(({ partWith }) => partWith(stopped)));
  expect(await engine.query("select from runs where vouch is not null")).toHaveLength(24);

  expect(await firstPage(engine, runs[0].runId)).toEqual(["word", "[retract]", "[paused]"]);
  await engine.sync();
  expect(await engine.query("select distinct run_id from stream_parts")).toEqual([{ run_id: runs[0].runId }]);
});

test("a lost worker's late chunks are dropped, and an unknown effect's stand until it is done again", async () => {
  const engine = await openEngine();
  const [run] = await engine.runningRuns(1);
  const { runId } = run;
  const ended = { type: "call_ended", key: "model", outcome: { value: "1" }, durationMs: 1 };
  await engine.worker.commit([run.partWith(started, ended, chunks("model", "answered", { emitted: 1 }))]);
  const { operationId: effectId } = await run.send(intent("pay", false));
  await run.send(intent("mail", true));
  await engine.worker.commit([run.partWith(chunks("pay", "paying"), chunks("mail", "mailing"))]);
  await engine.worker.leave();
  await resolveEffect(engine.caller, { runId, effectId, happened: true });
  expect(await firstPage(engine, runId)).toEqual(["answered", "paying", "mailing"]);

  await advanceClock(engine.db, "1 minute");
  await engine.worker.registerAgain([]);
  const [again] = await engine.worker.claim();
  expect(again.assignment.journal.map(({ emitted }) => emitted)).toEqual([1, undefined]);
  await again.send(intent("mail", true));
  expect(await run.send(chunks("mail", "zombie"))).toMatchObject({ type: "revoked" });
  await again.send(chunks("never begun", "stray"));
  await again.send(chunks("mail", "mailing again"));
  expect((await firstPage(engine, runId)).slice(3)).toEqual(["[retract]", "mailing again"]);

  await engine.query(`update runs set stream = jsonb_set(stream, '{bytes}', '${limits.streamBytes}')`);
  expect(await again.send(chunks("mail", "too much"))).toMatchObject({ type: "refused" });
});

test("a large chunk is fetched for one reader at a time, so that many readers make no huge answer", async () => {
  const engine = await openEngine();
  const [run] = await engine.runningRuns(1);
  const large = "x".repeat(300_000);
  await engine.worker.commit([run.partWith(started, chunks("model", "small"), chunks("model", large))]);
  const sizes = [];
  async function execute(statement) {
    const answer = await engine.db.orm.execute(statement);
    sizes.push(JSON.stringify(answer).length);
    return answer;
  }
  const positions = [0, 2, 1].map((from) => ({ runId: run.runId, from }));
  const pages = [];
  for await (const { place, parts } of readPages({ execute }, positions))
    pages.push([place, ...parts.map(({ content }) => JSON.parse(JSON.parse(content)[0]).length)]);
  expect(pages).toEqual([
    [0, 5, large.length],
    [2, large.length],
  ]);
  expect(Math.max(...sizes)).toBeLessThan(large.length * 2);
});

test("a worker is offered no stream until the upgrade from 0.1.0 is finished", async () => {
  const engine = await openEngine();
  const { folderMillis } = readMigrations().find(({ sql }) => breaksOlder(sql));
  await engine.query(`update pausepoint_migrations set id = -id where id = ${folderMillis}`);
  expect((await engine.runningRuns(1))[0].assignment.stream).toBeUndefined();
  await engine.query(`update pausepoint_migrations set id = -id where id < 0`);
  expect((await engine.runningRuns(1))[0].assignment.stream).toEqual({ emitted: 0, bytes: 0 });
});
