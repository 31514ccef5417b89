import { isFinished } from "@/sdk/src/protocol";
import { childless, type Input, type Style } from "../shared/workload";
import type { Operator } from "./operator";

/** Keeps a family of three generations at work, so that a fault need not wait long for a child's effect. */
export async function keepFamilyGoing(
  operator: Operator,
  someStyle: () => Style,
  goesOn: () => boolean,
): Promise<void> {
  const withChild = (child: Input): Input => ({ ...childless, spawnsAt: [0], child, childAgent: someStyle().child });
  while (goesOn()) {
    const [{ parent }, input] = [someStyle(), withChild(withChild(childless))];
    const { id } = await operator.retrying((once) => operator.client.start(parent, input, once));
    operator.observations.runs.set(id, { input, team: "", messageIds: [], killAsked: false });
    await operator.watchRun(id, ({ status }) => isFinished(status));
  }
}

/** Holds the child's whole family until the root run has stopped, and reads each generation's status. */
export async function holdFamilyOf(operator: Operator, childId: string): Promise<void> {
  const ancestorIds: string[] = [];
  for (let run = await operator.lookAtRun(childId); run.parentId; run = await operator.lookAtRun(run.parentId))
    ancestorIds.unshift(run.parentId);
  const holdId = await operator.hold({ runIds: ancestorIds.slice(0, 1) });
  for (const id of ancestorIds) await operator.watchRun(id, ({ status }) => status !== "pausing");
  await operator.lookAtHold(holdId);
  await operator.release(holdId);
}
