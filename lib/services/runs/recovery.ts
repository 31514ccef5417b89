import { eq } from "drizzle-orm";
import { workers } from "@/db/schema";
import { takesRuns } from "@/lib/domain/fleet-views";
import type { Recovery } from "@/lib/domain/run-views";
import { canLoad, whyUnloadable } from "@/lib/domain/versions";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { parse } from "@/lib/services/parse";
import { findRun } from "./find";
import { runInput } from "./get";

export async function getRecovery(caller: Caller, input: unknown): Promise<Recovery> {
  authorise(caller, "read");
  const run = await findRun(caller.db.orm, parse(runInput, input).runId);
  const connected = await caller.db.orm.select().from(workers).where(eq(workers.status, "connected"));
  const offered = connected.filter(takesRuns).flatMap(({ agents }) => agents.filter(({ name }) => name === run.agent));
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
