import { refOf } from "@/lib/domain/access";
import { advance } from "@/lib/domain/run/repair";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { transactCommand } from "@/lib/services/engine/transact";
import { ServiceError } from "@/lib/services/errors";
import { parse } from "@/lib/services/parse";
import type { Run } from "@/sdk/src/protocol";
import { lockWithAncestors } from "./find";
import { getRun, runInput } from "./get";

/** Lets a paused run go as far as its next effect. Its holds stand, so the gate stops it there. */
export async function advanceRun(caller: Caller, given: unknown): Promise<Run> {
  authorise(caller, "operate");
  const input = parse(runInput, given);
  await transactCommand(caller, "shared", { name: "advanceRun", input }, async (unit) => {
    const draft = await lockWithAncestors(unit, input.runId);
    if (draft.run.status !== "paused" || !draft.isHeld) {
      throw new ServiceError("wrong_state", `Only a paused run can be advanced, and this one is ${draft.run.status}.`);
    }
    advance(draft, refOf(caller.actor));
  });
  return getRun(caller, input);
}
