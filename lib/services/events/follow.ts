import { gt, sql } from "drizzle-orm";
import { readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { events } from "@/db/schema";
import type { EventView } from "@/lib/domain/events";
import { readEvents } from "./list";
import { newestEventId } from "./pulse";

/**
 * Reads the log in order of id without missing an event.
 *
 * Ids are handed out before commit, so 101 may be visible while 100 is still on its way, or will never come because
 * its transaction rolled back. At such a gap the reader stops and takes a transaction id of its own. Writers have
 * theirs before they take an event id, so once every older transaction has ended, the gaps seen by then are final.
 */
export class EventFollower {
  static readonly pageSize = 500;
  private gapsFinalUpTo = 0;
  private awaited: { upTo: number; transactionId: string } | undefined;

  constructor(
    private readonly executor: Executor,
    private lastId: number,
  ) {}

  /** Starts after the newest event. */
  static async fromNow(executor: Executor): Promise<EventFollower> {
    return new EventFollower(executor, await readJson(executor, newestEventId));
  }

  get position(): number {
    return this.lastId;
  }

  /** An empty answer means that nothing more can be given yet. */
  async next(): Promise<EventView[]> {
    await this.checkAwaited();
    const visible = await readEvents(this.executor, gt(events.id, this.lastId), EventFollower.pageSize);
    const ready: EventView[] = [];
    for (const event of visible) {
      if (event.id !== this.lastId + 1 && event.id > this.gapsFinalUpTo) {
        await this.awaitGapsUpTo(visible.at(-1)?.id ?? event.id);
        break;
      }
      ready.push(event);
      this.lastId = event.id;
    }
    return ready;
  }

  private async awaitGapsUpTo(upTo: number): Promise<void> {
    if (this.awaited) return;
    const transactionId = await readJson(this.executor, sql<string>`pg_current_xact_id()::text`);
    this.awaited = { upTo, transactionId };
  }

  private async checkAwaited(): Promise<void> {
    if (!this.awaited) return;
    const hasEnded = await readJson(
      this.executor,
      sql<boolean>`pg_snapshot_xmin(pg_current_snapshot()) > ${this.awaited.transactionId}::text::xid8`,
    );
    if (!hasEnded) return;
    this.gapsFinalUpTo = this.awaited.upTo;
    this.awaited = undefined;
  }
}
