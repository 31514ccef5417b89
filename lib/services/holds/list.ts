import { and, desc, isNotNull, isNull } from "drizzle-orm";
import { z } from "zod";
import { holds } from "@/db/schema";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { readWorld } from "@/lib/services/engine/world";
import { beyond, pageLimit, pageOf, timeCursor, timeCursorOf } from "@/lib/services/paging";
import { parse } from "@/lib/services/parse";
import type { Hold, Page } from "@/sdk/src/protocol";
import { viewHold } from "./view";

export const listHoldsInput = z.object({
  standing: z.enum(["true", "false"]).optional(),
  limit: pageLimit(50, 200),
  cursor: timeCursor,
});

export async function listHolds(caller: Caller, input: unknown): Promise<Page<Hold>> {
  authorise(caller, "read");
  const { standing, limit, cursor } = parse(listHoldsInput, input);
  const { orm } = caller.db;
  const world = await readWorld(orm);
  const byStanding = standing && (standing === "true" ? isNull(holds.releasedAt) : isNotNull(holds.releasedAt));
  const found = await orm
    .select()
    .from(holds)
    .where(and(byStanding, beyond(cursor, holds, "<")))
    .orderBy(desc(holds.createdAt), desc(holds.id))
    .limit(limit + 1);
  const page = pageOf(found, limit, timeCursorOf);
  const items: Hold[] = [];
  // One at a time, so that a long list cannot take every connection from a Pause.
  for (const hold of page.items) items.push(await viewHold(orm, world, hold));
  return { items, nextCursor: page.nextCursor };
}
