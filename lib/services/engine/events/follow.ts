import { gt } from "drizzle-orm";
import { readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { events } from "@/db/schema";
import type { EventView } from "@/lib/contract/engine/events";
import { newestEventId } from "@/lib/services/engine/queries/latest-event";
import { EventGaps } from "./gaps";
import { readEvents } from "./list";

/** Reads the log in order of id without missing an event. */
export class EventFollower {
  static readonly pageSize = 500;
  private readonly gaps: EventGaps;

  constructor(
    private readonly executor: Executor,
    private lastId: number,
  ) {
    this.gaps = new EventGaps(executor);
  }

  /** Starts after the newest event. */
  static async fromNow(executor: Executor): Promise<EventFollower> {
    return new EventFollower(executor, await readJson(executor, newestEventId));
  }

  get position(): number {
    return this.lastId;
  }

  /**
   * An empty answer means that nothing more can be given yet. The position moves only after the last query, so a
   * call that fails can be made again and gives the same events.
   */
  async next(): Promise<EventView[]> {
    const finalUpTo = await this.gaps.finalUpTo();
    const visible = await readEvents(this.executor, gt(events.id, this.lastId), EventFollower.pageSize);
    const ready: EventView[] = [];
    let lastReadyId = this.lastId;
    for (const event of visible) {
      if (event.id !== lastReadyId + 1 && event.id > finalUpTo) {
        await this.gaps.watch(visible.at(-1)?.id ?? event.id);
        break;
      }
      ready.push(event);
      lastReadyId = event.id;
    }
    this.lastId = lastReadyId;
    return ready;
  }
}
