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
import { getHold } from "./read";
import { beginSync } from "./sync";

export async function placeHold(sender: Caller, given: unknown): Promise<Hold> {
  const input = checkOrder(sender, () => {
    authorise(sender, "operate");
    return parse(holdOperations.placeHold.input, given);
  });
  const source = sourceOf(sender.actor);
  const wanted = { ...input, endsAt: input.endsAt ?? null, source, placedBy: refOf(sender.actor) };
  const isPlainPress = source === "operator" && wanted.reason === null && wanted.endsAt === null;
  return carryOutOrder(sender, input.scope, async (caller) => {
    const holdId = await changeHoldOn(caller, input.scope, { name: "placeHold", input }, (unit) =>
      isPlainPress
        ? pressPause(unit, wanted.scope, wanted.placedBy, caller.arrivedAt)
        : insertHold(unit, wanted, caller.arrivedAt),
    );
    const ofLargeFleet = await viewFromCensus(caller.db.orm, holdId, input.scope);
    const { isLarge } = await beginSync(caller, holdId);
    // Counting many runs by label takes a while, and the next press must not wait for that.
    return ofLargeFleet ?? getHold(isLarge && "labels" in input.scope ? sender : caller, { holdId });
  });
}
