import { eq } from "drizzle-orm";
import { databaseNow, readJson } from "@/db/bulk";
import { holds } from "@/db/schema";
import { holdOperations } from "@/lib/contract/engine/holds";
import { refOf } from "@/lib/domain/shared/actors";
import { iso } from "@/lib/domain/shared/time";
import { findHold } from "@/lib/services/engine/queries/holds";
import { transactCommand } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import { requireUnchanged } from "@/lib/services/shared/unchanged";
import type { Hold } from "@/sdk/src/protocol";
import { requireFuture } from "./fields";
import { getHold } from "./read";

/**
 * Changes a hold's reason or end time. Pause is one press, so its reason is usually given afterwards, through this.
 * Null clears a field, and the event log keeps the earlier value.
 */
export async function amendHold(caller: Caller, given: unknown): Promise<Hold> {
  authorise(caller, "operate");
  const input = parse(holdOperations.amendHold.input, given);
  const { holdId } = input;
  await transactCommand(caller, "exclusive", { name: "amendHold", input }, async (unit) => {
    const hold = await findHold(unit.tx, holdId);
    const now = await readJson(unit.tx, databaseNow);
    // A person may clear a drill hold's end time to keep its runs paused. If the drill has already released the hold,
    // that must fail, or they would believe the runs are still held.
    const wantsItToStand = input.endsAt || (input.endsAt === null && hold.source === "drill");
    if (hold.releasedAt !== null && wantsItToStand)
      throw new ServiceError("wrong_state", "endsAt: the hold has already been released.");
    requireFuture(input.endsAt, now);
    const reason = input.reason === undefined ? hold.reason : input.reason || null;
    const endsAt = input.endsAt === undefined ? hold.endsAt : input.endsAt;
    requireUnchanged(
      input.expected,
      { reason: hold.reason, endsAt: iso(hold.endsAt) },
      { ...(input.reason !== undefined && { reason }), ...(input.endsAt !== undefined && { endsAt: iso(endsAt) }) },
    );
    if (endsAt !== hold.endsAt) await caller.hooks.holdEndChanging(unit, hold, caller.actor);
    await unit.tx.update(holds).set({ reason, endsAt }).where(eq(holds.id, holdId));
    unit.record(
      { type: "hold.changed", data: { reason, endsAt: iso(endsAt) } },
      { at: now, actor: refOf(caller.actor), holdId },
    );
  });
  return getHold(caller, { holdId });
}
