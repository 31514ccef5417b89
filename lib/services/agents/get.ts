import { z } from "zod";
import { settingsOf } from "@/lib/domain/budget";
import type { AgentDetail } from "@/lib/domain/fleet-views";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { readWorld } from "@/lib/services/engine/world";
import { ServiceError } from "@/lib/services/errors";
import { agentName } from "@/lib/services/fields";
import { parse } from "@/lib/services/parse";
import { sampleEffects, sampleFinishedRuns, sampleGaps } from "./samples";
import { readAgentViews } from "./views";

export const getAgentInput = z.object({ agent: agentName });

export async function getAgent(caller: Caller, input: unknown): Promise<AgentDetail> {
  authorise(caller, "read");
  const { agent: name } = parse(getAgentInput, input);
  const { orm } = caller.db;
  const world = await readWorld(orm);
  const [view] = await readAgentViews(orm, world, name);
  if (!view) throw new ServiceError("not_found", `There is no agent named "${name}".`);
  const declaration = world.agents.find((agent) => agent.name === name)?.declaration ?? null;
  return {
    ...view,
    defaults: settingsOf({ declaration, overrides: {} }, world.targetMs),
    secrets: declaration?.secrets ?? [],
    finishedRuns: await sampleFinishedRuns(orm, name),
    gaps: await sampleGaps(orm, name),
    ...(await sampleEffects(orm, name)),
  };
}
