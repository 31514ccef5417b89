import { eq, type SQL, sql } from "drizzle-orm";
import { epochMs, jsonRows, readJson } from "@/db/bulk";
import { agentBuilds, workers } from "@/db/schema";
import { refOf, systemActor } from "@/lib/domain/access";
import { nameOfCode } from "@/lib/domain/drills/code";
import { optionsFor } from "@/lib/domain/drills/create";
import type { Services } from "@/lib/services/context";
import { transact } from "@/lib/services/engine/transact";
import { insertDrill } from "./start";

const unseen: SQL<(typeof agentBuilds.$inferSelect)[]> = jsonRows(sql`
  select offered.name as agent, offered.version, coalesce(build, '') as build,
    ${epochMs(sql`min(first_seen_at)`)} as "firstSeenAt"
  from ${workers}, jsonb_to_recordset(agents) as offered (name text, version int)
  where status = 'connected' and not exists (
    select from ${agentBuilds} seen
    where (seen.agent, seen.version, seen.build) = (offered.name, offered.version, coalesce(${workers}.build, '')))
  group by 1, 2, 3 order by 4, 1, 2, 3`);

/** Starts a restore drill when code connects that the agent has not run before. Its first code has nothing to restore. */
export async function drillNewBuilds(services: Services): Promise<void> {
  const found = await readJson(services.db.orm, unseen);
  if (found.length === 0) return;
  await transact(services, "shared", async (unit) => {
    const added = await unit.tx.insert(agentBuilds).values(found).onConflictDoNothing().returning();
    for (const [agent, code] of new Map(added.map((build) => [build.agent, build]))) {
      if ((await unit.tx.$count(agentBuilds, eq(agentBuilds.agent, agent))) === 1) continue;
      await insertDrill(unit, {
        agent,
        kind: "restore",
        options: optionsFor("restore"),
        trigger: "deploy",
        reason: `New code connected: ${nameOfCode(code)}`,
        startedBy: refOf(systemActor),
      });
    }
  });
}
