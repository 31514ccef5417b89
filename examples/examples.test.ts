import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { testResume } from "pausepoint/sdk/testing";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { approval } from "./agents/approval.ts";
import { exporter } from "./agents/exporter.ts";
import { migration } from "./agents/migration.ts";
import { refunds } from "./agents/refunds.ts";
import { reminders } from "./agents/reminders.ts";
import { researcher } from "./agents/researcher.ts";
import { runaway } from "./agents/runaway.ts";
import { supportChat } from "./agents/support-chat.ts";
import { watcher } from "./agents/watcher.ts";
import { sampleAgents } from "./catalogue.ts";
import { doubleMessage } from "./faults/double-message.ts";
import { expiringLease } from "./faults/expiring-lease.ts";
import { lateWrite } from "./faults/late-write.ts";
import { untestedResume } from "./faults/untested-resume.ts";
import { wrongAmount } from "./faults/wrong-amount.ts";
import { fleet } from "./fleet.ts";
import { Receiver } from "./receiver/client.ts";
import { Ledger } from "./receiver/ledger.ts";
import { startReceiver } from "./receiver/server.ts";

let root = "";
let dir = "";
let running = null;

const receiver = () => new Receiver(running.url);
const ledger = async () => (await (await fetch(`${running.url}/ledger`)).json()).entries;
const postings = async () => (await ledger()).map(({ account, ref }) => `${account} ${ref}`).sort();

async function reset() {
  await running?.close();
  dir = await mkdtemp(join(root, "trial-"));
  running = await startReceiver({ dir });
}

/** Each trial has a new receiver, and what it must see is the same postings, once each. */
const check = (define, options) => testResume(() => define(receiver()), { reset, probe: postings, ...options });

beforeAll(async () => {
  root = await mkdtemp(join(tmpdir(), "pausepoint-examples-"));
  await reset();
});

afterAll(async () => {
  await running.close();
  await rm(root, { recursive: true });
});

describe("survives a pause and a crash at every operation:", () => {
  test("refunds", async () => {
    await check(refunds, { input: { orders: 2, pace: 0 } });
    expect(await postings()).toEqual([
      "mail order-1001",
      "mail order-1002",
      "payments order-1001",
      "payments order-1002",
    ]);
  });

  test("reminders", async () => {
    const { result, warnings } = await check(reminders, { input: { invoices: 2, pace: 0 } });
    expect([result, warnings]).toEqual([{ reminded: 2, failed: [] }, undefined]);
    expect(await postings()).toEqual(["mail INV-101", "mail INV-102"]);
  });

  test("researcher", async () => {
    const { result } = await check(researcher, { input: { topic: "tides", rounds: 1, pace: 0 } });
    expect(await postings()).toEqual(["notes 1-filings", "notes 1-papers", "notes 1-web"]);
    expect(await readFile(join(dir, "files", result.file), "utf8")).toContain(result.findings[0]);
  });

  test("migration", async () => {
    await check(migration, { input: { batches: 2, pace: 0 } });
    expect(await postings()).toEqual(["warehouse batch-1", "warehouse batch-2"]);
  });

  test("watcher", async () => {
    await check(watcher, { input: { checks: 2, pace: 0 } });
    expect(await postings()).toEqual(["monitoring check-0"]);
  });

  test("exporter", async () => {
    await check(exporter, { input: { polls: 1, pages: 1, pace: 0 } });
    expect(await postings()).toEqual(["exports summary"]);
  });

  test("runaway", async () => {
    await check(runaway, { input: { customer: "Ada", tries: 2, pace: 0 } });
    expect(await postings()).toEqual(["credit-bureau report-1", "credit-bureau report-2"]);
  });

  test("approval", async () => {
    const { result } = await check(approval, { input: { question: "May I?" }, messages: ["Yes"] });
    expect(result).toEqual({ approved: true });
  });

  test("support-chat", async () => {
    await check(supportChat, { input: { message: "Any news?", pace: 0 } });
    expect(await postings()).toEqual(["cases note"]);
  });

  test("double-message", async () => {
    const { result } = await check(doubleMessage, { input: { turns: 2, pace: 0 }, messages: ["hello"] });
    expect(result).toEqual({ handled: 1 });
  });

  test("wrong-amount", async () => {
    await check(wrongAmount, { input: { pace: 0 } });
    expect(await postings()).toEqual(["payments invoice-204"]);
  });

  test("expiring-lease", async () => {
    await check(expiringLease, { input: { seats: 1 } });
    expect(await postings()).toEqual(["bookings seat-1"]);
  });
});

test("the resume test finds the faults that it can see", async () => {
  await expect(check(untestedResume, { input: { invoices: 1 } })).rejects.toMatchObject({ code: "keys_differ" });
  await expect(check(lateWrite, { input: { exports: 1, pace: 0 } })).rejects.toMatchObject({ code: "untracked_write" });
});

test.each([false, true])("the fleet starts each agent that the worker runs (faults: %s)", (faults) => {
  const started = new Set(fleet({ faults }).map(({ agent }) => agent));
  expect(started).toEqual(new Set(sampleAgents(receiver(), { faults }).map(({ name }) => name)));
});

describe("the receiver", () => {
  const posting = { account: "payments", ref: "a", runId: "run" };

  test("takes a repeat unless it has an idempotency key, and keeps its ledger over a restart", async () => {
    await reset();
    for (const idempotencyKey of [undefined, undefined, "key", "key"])
      await receiver().post({ ...posting, idempotencyKey });
    await running.close();
    running = await startReceiver({ dir });
    expect(await ledger()).toHaveLength(3);
  });

  test("cancels a slow write that a look-up has declared not to have happened, but takes it anew", async () => {
    const book = new Ledger(join(dir, "own.jsonl"));
    const slow = book.post({ ...posting, requestId: "late" }, 1);
    expect(book.findOrCancel("late")).toBeUndefined();
    expect(await slow).toBeUndefined();
    await book.post({ ...posting, requestId: "late" }, 0);
    expect(book.entries).toEqual([book.findOrCancel("late")]);
  });

  test("gives a lock to another holder only once it has expired", async () => {
    const [short, long] = [receiver().lock(100, "renew"), receiver().lock(60_000, "renew")];
    const args = { name: "row" };
    await short.acquire(args, { leaseId: "first" });
    await expect.poll(() => long.acquire(args, { leaseId: "second" }), { timeout: 20_000 }).toBe(2);
    expect(await short.renew(1, { args, leaseId: "first" })).toEqual({ held: false });
    await expect(short.acquire(args, { leaseId: "first" })).rejects.toThrow("taken");
  });

  test("keeps files inside its folder", async () => {
    await expect(receiver().putFile("../escape", "")).rejects.toThrow("400");
  });
});
