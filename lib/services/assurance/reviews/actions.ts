import { sql } from "drizzle-orm";
import { z } from "zod";
import { reviewActions } from "@/db/schema";
import type { ReviewAction } from "@/lib/domain/assurance/reviews/views";
import { refOf } from "@/lib/domain/shared/actors";
import { authorise } from "@/lib/services/shared/authorise";
import { runCommand } from "@/lib/services/shared/command";
import type { Caller } from "@/lib/services/shared/context";
import { id, text } from "@/lib/services/shared/fields";
import { parse } from "@/lib/services/shared/parse";
import { toAction } from "./views";
import { itemText, lockOpenReview, lockReview, now, only, requireLatestItem, requireRoom, version } from "./writing";

const WHAT = "action item";

/** A form's empty field clears it, as null does. */
const clearable = (field: z.ZodString) =>
  field
    .nullable()
    .transform((value) => value || null)
    .optional();

/** The link becomes an `href`, where any scheme but http or https could run a script. */
const isWebAddress = (value: string) => /^https?:\/\/[^\s\p{Cc}]+$/iu.test(value) && URL.canParse(value);

const details = {
  owner: clearable(text(200).trim()),
  link: clearable(
    text(2000)
      .trim()
      .refine((value) => value === "" || isWebAddress(value), "must be an http or https URL"),
  ),
};

export const addActionInput = z.strictObject({ holdId: id, text: itemText, ...details });
export const removeActionInput = z.strictObject({ holdId: id, actionId: id, version });
export const editActionInput = removeActionInput.extend({
  text: itemText.optional(),
  ...details,
  done: z.boolean().optional(),
});

export async function addActionItem(caller: Caller, given: unknown): Promise<ReviewAction> {
  authorise(caller, "operate");
  const input = parse(addActionInput, given);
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
  const input = parse(editActionInput, given);
  const { holdId, actionId, version, done, ...fields } = input;
  return runCommand(caller, { name: "editActionItem", input }, async (tx) => {
    await lockReview(tx, caller, holdId);
    const thisAction = await requireLatestItem(tx, reviewActions, WHAT, { holdId, id: actionId, version });
    const change = {
      ...fields,
      ...(done !== undefined && { doneAt: done ? sql`coalesce(${reviewActions.doneAt}, ${now})` : null }),
      version: version + 1,
      editedBy: refOf(caller.actor),
    };
    return toAction(only(await tx.update(reviewActions).set(change).where(thisAction).returning()));
  });
}

export async function removeActionItem(caller: Caller, given: unknown): Promise<{ id: string }> {
  authorise(caller, "operate");
  const input = parse(removeActionInput, given);
  return runCommand(caller, { name: "removeActionItem", input }, async (tx) => {
    await lockOpenReview(tx, caller, input.holdId);
    const thisAction = await requireLatestItem(tx, reviewActions, WHAT, { ...input, id: input.actionId });
    await tx.delete(reviewActions).where(thisAction);
    return { id: input.actionId };
  });
}
