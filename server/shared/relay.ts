import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { sql } from "drizzle-orm";
import type { Database } from "@/db/database";
import type { Services, WakeTopic } from "@/lib/services/shared/context";
import type { Hub } from "./hub";

const CHANNEL = "pausepoint";
/**
 * Every worker's batch records events, so wake-ups that are only about events are delayed by this much and sent as one.
 */
const EVENTS_GAP_MS = 20;

/**
 * Gives the `wake` that reaches every replica. Its NOTIFY is sent after the change has committed, and not in the same
 * transaction, where it would take a lock that makes all commits wait for the disk one at a time. If a notice is lost,
 * the jobs still find the change at their next poll.
 */
export async function relayWakes(db: Database, hub: Hub): Promise<Services["wake"]> {
  if (db.kind === "embedded") return hub.wake;
  const ownId = randomUUID();
  await db.listen(CHANNEL, (payload) => {
    const [senderId, ...topics] = payload.split(",");
    if (senderId !== ownId) hub.wake(topics);
  });

  const waiting = new Set<WakeTopic>();
  let isSending = false;
  async function sendAll(): Promise<void> {
    isSending = true;
    while (waiting.size > 0) {
      if (waiting.size === 1 && waiting.has("events")) await setTimeout(EVENTS_GAP_MS);
      const payload = [ownId, ...waiting].join(",");
      waiting.clear();
      await db.orm.execute(sql`select pg_notify(${CHANNEL}, ${payload})`).catch(() => {});
    }
    isSending = false;
  }

  return (topics) => {
    hub.wake(topics);
    for (const topic of topics) waiting.add(topic);
    if (!isSending) void sendAll();
  };
}
