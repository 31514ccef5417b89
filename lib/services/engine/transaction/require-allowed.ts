import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { unsettledOf } from "@/lib/domain/engine/run/unknown-effects";
import { toRunSummary } from "@/lib/domain/engine/views/run";
import { type RunCommand, waysOfRun } from "@/lib/domain/engine/ways/run-ways";
import { ServiceError } from "@/lib/services/shared/errors";

export function requireAllowed(command: RunCommand, { run, pause, world, operations }: RunDraft): void {
  const summary = toRunSummary(run, pause, world, new Map());
  const way = waysOfRun({ ...summary, ...unsettledOf([...operations.values()]) })[command];
  if (way.is === "refused") throw new ServiceError("wrong_state", way.why);
}
