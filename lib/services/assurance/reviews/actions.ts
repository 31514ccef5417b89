import { sql } from "drizzle-orm";
import { reviewActions } from "@/db/schema";
import { type ReviewAction, reviewOperations } from "@/lib/contract/assurance/reviews";
import { refOf } from "@/lib/domain/shared/actors";
import { authorise } from "@/lib/services/shared/authorise";
import { runCommand } from "@/lib/services/shared/command";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import { requireUnchanged } from "@/lib/services/shared/unchanged";
import { toAction } from "./views";
import { lockOpenReview, lockReview, now, only, requireLatestItem, requireRoom } from "./writing";

const WHAT = "action item";

export async function addActionItem(caller: Caller, given: unknown): Promise<ReviewAction> {
  authorise(caller, "operate");
  const input = parse(reviewOperations.addActionItem.input, given);
  return runCommand(caller, { name: "addActionItem", input }, async (tx) => {
    await lockOpenReview(tx, caller, input.holdId);
    await requireRoom(tx, reviewActions, WHAT, input.holdId);
    const action = { ...input, createdAt: now, createdBy: refOf(caller.actor) };
    return toAction(only(await tx.insert(reviewActions).values(action).returning()));
  });
}

/** Action items can be edited after the review has closed, because the work on them goes on. */
export async function editActionItem(caller: Caller, given: unknown): Promise<ReviewAction> {
  authorise(caller, "operate");
  const input = parse(reviewOperations.editActionItem.input, given);
  const { holdId, actionId, version, expected, done, ...fields } = input;
  return runCommand(caller, { name: "editActionItem", input }, async (tx) => {
    await lockReview(tx, caller, holdId);
    const thisAction = await requireLatestItem(tx, reviewActions, WHAT, { holdId, id: actionId, version, expected });
    const stored = only(await tx.select().from(reviewActions).where(thisAction));
    requireUnchanged(expected, stored, fields);
    const change = {
      ...fields,
      ...(done !== undefined && { doneAt: done ? sql`coalesce(${reviewActions.doneAt}, ${now})` : null }),
      version: stored.version + 1,
      editedBy: refOf(caller.actor),
    };
    return toAction(only(await tx.update(reviewActions).set(change).where(thisAction).returning()));
  });
}

export async function removeActionItem(caller: Caller, given: unknown): Promise<{ id: string }> {
  authorise(caller, "operate");
  const input = parse(reviewOperations.removeActionItem.input, given);
  return runCommand(caller, { name: "removeActionItem", input }, async (tx) => {
    await lockOpenReview(tx, caller, input.holdId);
    const thisAction = await requireLatestItem(tx, reviewActions, WHAT, { ...input, id: input.actionId });
    await tx.delete(reviewActions).where(thisAction);
    return { id: input.actionId };
  });
}
