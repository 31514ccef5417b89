import { type Recovery, runPartOperations } from "@/lib/contract/engine/run-parts";
import { canLoad, whyUnloadable } from "@/lib/domain/engine/model/versions";
import { findRun } from "@/lib/services/engine/queries/runs";
import { readOfferedAgents } from "@/lib/services/engine/queries/workers";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";

export async function getRecovery(caller: Caller, input: unknown): Promise<Recovery> {
  authorise(caller, "read");
  const run = await findRun(caller.db.orm, parse(runPartOperations.getRecovery.input, input).runId);
  const offered = (await readOfferedAgents(caller.db.orm)).filter(({ name }) => name === run.agent);
  const reason =
    offered.length > 0
      ? whyUnloadable(offered, run)
      : `No worker of ${run.agent} is connected and taking runs, so it would wait for one.`;
  return {
    checkpoint: run.checkpointNumber,
    journalLength: run.journalLength,
    journalEffects: run.journalEffects,
    unloadable: offered.some((agent) => canLoad(agent, run)) ? null : reason,
  };
}
