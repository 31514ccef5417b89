import { holdOperations } from "@/lib/contract/engine/holds";
import { refOf, sourceOf } from "@/lib/domain/shared/actors";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import type { Hold } from "@/sdk/src/protocol";
import { viewFromCensus } from "./census";
import { changeHoldOn } from "./change-hold";
import { insertHold } from "./insert";
import { carryOutOrder, checkOrder } from "./order";
import { pressPause } from "./press-again";
import { readPart, withOtherParts } from "./read";
import { authoriseHold } from "./rights";
import { beginSync } from "./sync";

export async function placeHold(sender: Caller, given: unknown): Promise<Hold> {
  const input = checkOrder(sender, () => {
    authorise(sender, "operate");
    const parsed = parse(holdOperations.placeHold.input, given);
    authoriseHold(sender, { scope: parsed.scope, locked: parsed.locked ?? false });
    return parsed;
  });
  const source = sourceOf(sender.actor);
  const wanted = { ...input, endsAt: input.endsAt ?? null, source, placedBy: refOf(sender.actor) };
  const isPlainPress = source === "operator" && wanted.reason === null && wanted.endsAt === null && !wanted.locked;
  return carryOutOrder(sender, input.scope, async (caller) => {
    const holdId = await changeHoldOn(caller, input.scope, { name: "placeHold", input }, (unit) =>
      isPlainPress
        ? pressPause(unit, wanted.scope, wanted.placedBy, caller.arrivedAt)
        : insertHold(unit, wanted, caller.arrivedAt),
    );
    const ofLargeFleet = await viewFromCensus(caller.db.orm, holdId, input.scope);
    const { isLarge } = await beginSync(caller, holdId);
    // Counting many runs by label or by effect takes a while, and the next press must not wait for that.
    const reader = isLarge && ("labels" in input.scope || "effect" in input.scope) ? sender : caller;
    return withOtherParts(
      sender,
      ofLargeFleet ?? (await readPart(reader.db.orm, holdId)),
      async (executor) => (await viewFromCensus(executor, holdId, input.scope)) ?? readPart(executor, holdId),
    );
  });
}
