import type { AgentView } from "@/lib/domain/fleet-views";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { readWorld } from "@/lib/services/engine/world";
import type { Page } from "@/sdk/src/protocol";
import { readAgentViews } from "./views";

export async function listAgents(caller: Caller): Promise<Page<AgentView>> {
  authorise(caller, "read");
  const { orm } = caller.db;
  return { items: await readAgentViews(orm, await readWorld(orm)), nextCursor: null };
}
