import { sql } from "drizzle-orm";
import { readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";

/**
 * Tells a reader of the log which gaps in the events' ids are final.
 *
 * Ids are handed out before commit, so 101 may be visible while 100 is still on its way, or will never come because
 * its transaction rolled back. At such a gap the reader stops and takes a transaction id of its own. Writers have
 * theirs before they take an event id, so once every older transaction has ended, the gaps seen by then are final.
 */
export class EventGaps {
  private final = 0;
  private awaited: { upTo: number; transactionId: string } | undefined;

  constructor(private readonly executor: Executor) {}

  /** Ask before reading the events: an id up to this one that is missing after that will never come. */
  async finalUpTo(): Promise<number> {
    const { awaited } = this;
    if (!awaited) return this.final;
    const hasEnded = sql<boolean>`pg_snapshot_xmin(pg_current_snapshot()) > ${awaited.transactionId}::text::xid8`;
    if (await readJson(this.executor, hasEnded)) {
      this.final = awaited.upTo;
      this.awaited = undefined;
    }
    return this.final;
  }

  /** The reader has seen the event `upTo`, and a gap before it. */
  async watch(upTo: number): Promise<void> {
    this.awaited ??= { upTo, transactionId: await readJson(this.executor, sql<string>`pg_current_xact_id()::text`) };
  }
}
