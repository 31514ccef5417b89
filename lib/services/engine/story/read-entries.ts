import { sql } from "drizzle-orm";
import { readJson } from "@/db/bulk";
import type { Database } from "@/db/database";
import type { StoryEntry } from "@/lib/contract/engine/story";
import { StoryPage } from "@/lib/domain/engine/story/story-page";
import { toEventView } from "@/lib/services/engine/timeline/read-steps";
import { between, eventRows, inIndexOrder, PAST_LAST_EVENT } from "@/lib/services/engine/timeline/seek";
import { type EventRange, readStretch } from "./read-stretch";

const EVENTS_PER_READ = 200;
/** A page that has taken this many reads ends there, even if it has room for more entries. */
const MOST_READS = 15;

async function readEvents(db: Database, { runId, from, to }: EventRange, order: "asc" | "desc") {
  const clauses = sql`${between(runId, from, to, undefined, order)} limit ${EVENTS_PER_READ}`;
  const rows = await inIndexOrder(db, (executor) => readJson(executor, eventRows(clauses)));
  return rows.map(toEventView).sort((a, b) => b.id - a.id);
}

/** The latest entries in the range, without their values, and the last event that is left for the page before. */
export async function readEntries(
  db: Database,
  range: EventRange,
  options: { limit: number; unfolded: boolean },
): Promise<{ entries: StoryEntry[]; earlier: number | null }> {
  const page = new StoryPage(options);
  const { entries } = page;
  let { to } = range;
  if (to < PAST_LAST_EVENT)
    for (const event of await readEvents(db, { ...range, from: to + 1, to: PAST_LAST_EVENT }, "asc"))
      page.noteLater(event);

  for (let reads = 0; reads < MOST_READS; reads++) {
    const events = await readEvents(db, { ...range, to }, "desc");
    for (const event of events) {
      if (page.isFull) return { entries, earlier: to };
      page.add(event);
      to = event.id - 1;
    }
    if (events.length < EVENTS_PER_READ) return { entries, earlier: null };
    const stretch = page.canSkip ? await readStretch(db, { ...range, to }) : undefined;
    if (!stretch) continue;
    page.skip(stretch);
    to = stretch.firstEventId - 1;
    if (!stretch.isWhole) return { entries, earlier: (await hasEvents(db, { ...range, to })) ? to : null };
  }
  return { entries, earlier: to };
}

async function hasEvents(db: Database, range: EventRange): Promise<boolean> {
  return (await readEvents(db, range, "desc")).length > 0;
}
