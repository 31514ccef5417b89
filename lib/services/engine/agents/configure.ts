import { eq } from "drizzle-orm";
import { agents } from "@/db/schema";
import { fleetOperations } from "@/lib/contract/engine/fleet";
import { settingsOf } from "@/lib/domain/engine/model/budget";
import { refOf } from "@/lib/domain/shared/actors";
import { readWorld } from "@/lib/services/engine/queries/world";
import { transactCommand } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import { requireUnchanged } from "@/lib/services/shared/unchanged";
import type { AgentSettings } from "@/sdk/src/protocol";

/** Null gives a setting back to the agent's own default. A pause under way keeps the settings that it began with. */
export async function configureAgent(caller: Caller, given: unknown): Promise<AgentSettings> {
  authorise(caller, "operate");
  const input = parse(fleetOperations.configureAgent.input, given);
  const { agent: name, reason: _reason, expected, ...change } = input;
  return transactCommand(caller, "shared", { name: "configureAgent", input }, async (unit) => {
    const [agent] = await unit.tx.select().from(agents).where(eq(agents.name, name)).for("update");
    if (!agent) throw new ServiceError("not_found", `No worker has declared an agent named "${name}".`);
    const { now, targetMs } = await readWorld(unit.tx);
    requireUnchanged(expected, { ...settingsOf(agent, targetMs) }, change);
    const changed = Object.entries(change).filter(([, value]) => value !== undefined);
    const merged = Object.entries({ ...agent.overrides, ...Object.fromEntries(changed) });
    const overrides: Partial<AgentSettings> = Object.fromEntries(merged.filter(([, value]) => value !== null));
    await unit.tx.update(agents).set({ overrides }).where(eq(agents.name, name));
    unit.record(
      { type: "agent.settings_changed", data: { agent: name, overrides } },
      { at: now, actor: refOf(caller.actor) },
    );
    return settingsOf({ ...agent, overrides }, targetMs);
  });
}
