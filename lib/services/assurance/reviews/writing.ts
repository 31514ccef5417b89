/** The locks and checks that the commands which change a review share. */
import { eq, type SQL, sql } from "drizzle-orm";
import type { Executor } from "@/db/database";
import { type reviewActions, type reviewNotes, reviews } from "@/db/schema";
import { refOf } from "@/lib/domain/shared/actors";
import { findHold } from "@/lib/services/engine/queries/holds";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import type { ActorRef } from "@/sdk/src/protocol";

const MOST_ITEMS = 200;

export const now: SQL = sql`clock_timestamp()`;

type ReviewRow = typeof reviews.$inferSelect;

/** Locks the review's row, so that changes to it happen one at a time. The first change to a review also opens it. */
export async function lockReview(tx: Executor, { actor }: Caller, holdId: string): Promise<ReviewRow> {
  await findHold(tx, holdId);
  await tx
    .insert(reviews)
    .values({ holdId, openedAt: now, openedBy: refOf(actor) })
    .onConflictDoNothing();
  const [review] = await tx.select().from(reviews).where(eq(reviews.holdId, holdId)).for("update");
  if (!review) throw new ServiceError("not_found", `There is no hold ${holdId}.`);
  return review;
}

export async function lockOpenReview(tx: Executor, caller: Caller, holdId: string): Promise<ReviewRow> {
  const review = await lockReview(tx, caller, holdId);
  if (review.closedBy)
    throw new ServiceError(
      "wrong_state",
      `${review.closedBy.name} has closed this review. Open it again to change it.`,
    );
  return review;
}

/** How a change says what it was made to: by the version of the whole item, or field by field. */
interface Read {
  version?: number | undefined;
  expected?: object | undefined;
}

export function requireLatest(
  what: string,
  { version, expected }: Read,
  stored: { version: number; editedBy: ActorRef | null },
): void {
  if (version === undefined && !expected)
    throw new ServiceError("invalid_input", "version: must be given, unless expected is");
  if (version === undefined || version === stored.version) return;
  const message = stored.editedBy
    ? `${stored.editedBy.name} has changed this ${what} since you read it. Read it again, then make your change.`
    : `this ${what} is at version ${stored.version}.`;
  throw new ServiceError("conflict", `version: ${message}`);
}

type Items = typeof reviewNotes | typeof reviewActions;

/** Call it with the review locked. Gives the condition that selects the item. */
export async function requireLatestItem(
  tx: Executor,
  table: Items,
  what: string,
  read: { holdId: string; id: string } & Read,
): Promise<SQL> {
  const thisItem = sql`${table.id} = ${read.id} and ${table.holdId} = ${read.holdId}`;
  const [stored] = await tx.select({ version: table.version, editedBy: table.editedBy }).from(table).where(thisItem);
  if (!stored) throw new ServiceError("not_found", `This review has no such ${what}. Someone may have removed it.`);
  requireLatest(what, read, stored);
  return thisItem;
}

export async function requireRoom(tx: Executor, table: Items, what: string, holdId: string): Promise<void> {
  if ((await tx.$count(table, eq(table.holdId, holdId))) >= MOST_ITEMS)
    throw new ServiceError("wrong_state", `A review has room for ${MOST_ITEMS} ${what}s. Remove one first.`);
}

/** The one row that a write returned. Under the review's lock, such a write always finds its row. */
export function only<Row>([row]: Row[]): Row {
  if (row === undefined) throw new Error("The write returned no row.");
  return row;
}
