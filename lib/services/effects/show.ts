import { payloadNames } from "@/lib/domain/payload-names";
import type { OperationRecord } from "@/lib/domain/records";
import { toEffect } from "@/lib/domain/views/effect";
import type { Caller } from "@/lib/services/context";
import { type PayloadOwner, showPayloads } from "@/lib/services/payloads/show";
import type { Effect } from "@/sdk/src/protocol";

export async function showEffects(caller: Caller, run: PayloadOwner, effects: OperationRecord[]): Promise<Effect[]> {
  const details = await showPayloads(
    caller,
    run,
    effects.map(({ id }) => payloadNames.details(id)),
  );
  return effects.map((effect) => toEffect(effect, details.get(payloadNames.details(effect.id))));
}
