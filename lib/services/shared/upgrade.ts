import type { Executor } from "@/db/database";
import { awaitsSecondStep } from "@/db/upgrade";
import type { Projects, Services } from "./context";
import { ServiceError } from "./errors";

/** Each process has one `Projects`. An upgrade that has been finished stays so, and is not asked about again. */
const upgraded = new WeakSet<Projects>();

/** Whether no replica of version 0.1.0 can be running. */
export async function isUpgraded({ projects }: Services, executor: Executor): Promise<boolean> {
  if (!upgraded.has(projects) && !(await awaitsSecondStep(executor))) upgraded.add(projects);
  return upgraded.has(projects);
}

/** Refuses what a replica of version 0.1.0 would misread, for as long as one may be running. */
export async function requireUpgraded(executor: Executor, misreading: string): Promise<void> {
  if (!(await awaitsSecondStep(executor))) return;
  throw new ServiceError(
    "wrong_state",
    `This needs the upgrade to be finished, because a replica of version 0.1.0 would ${misreading}. Once none is left, an admin can finish it on the Projects page, or with \`pausepoint upgrade --finish\`.`,
  );
}
