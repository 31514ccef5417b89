import { isFinished } from "@/sdk/src/protocol";
import type { Input } from "../shared/workload";
import type { Desk } from "./desk";

const childless: Input = { steps: 1, receivesAt: [], spawnsAt: [], payments: [], padding: 1 };
const withChild = (child: Input): Input => ({ ...childless, spawnsAt: [0], child });

/** Keeps a family of three generations at work, so that a fault need not wait long for a child's effect. */
export async function keepFamilyGoing(desk: Desk, goesOn: () => boolean): Promise<void> {
  const input = withChild(withChild(childless));
  while (goesOn()) {
    const { id } = await desk.insist((once) => desk.client.start("parent", input, once));
    desk.diary.runs.set(id, { input, team: "", messageIds: [], killAsked: false });
    await desk.watchRun(id, ({ status }) => isFinished(status));
  }
}

/** Holds the child's whole family until its eldest has stopped, and looks at each generation. */
export async function holdFamilyOf(desk: Desk, childId: string): Promise<void> {
  const ancestorIds: string[] = [];
  for (let run = await desk.lookAtRun(childId); run.parentId; run = await desk.lookAtRun(run.parentId))
    ancestorIds.unshift(run.parentId);
  const holdId = await desk.hold({ runIds: ancestorIds.slice(0, 1) });
  for (const id of ancestorIds) await desk.watchRun(id, ({ status }) => status !== "pausing");
  await desk.lookAtHold(holdId);
  await desk.release(holdId);
}
