import { and, eq, lte, type SQL, sql } from "drizzle-orm";
import { epochMs, jsonRows, readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { agentBuilds, runs, workers } from "@/db/schema";
import { nameOfCode } from "@/lib/domain/assurance/drills/code";
import { optionsFor } from "@/lib/domain/assurance/drills/create";
import { refOf, systemActor } from "@/lib/domain/shared/actors";
import { unfinished } from "@/lib/services/engine/queries/filters";
import { transact } from "@/lib/services/engine/transaction/transact";
import type { Services } from "@/lib/services/shared/context";
import { insertDrill } from "./start";

type Build = typeof agentBuilds.$inferSelect;

const unseen: SQL<Build[]> = jsonRows(sql`
  select offered.name as agent, offered.version, coalesce(build, '') as build,
    ${epochMs(sql`min(first_seen_at)`)} as "firstSeenAt"
  from ${workers}, jsonb_to_recordset(agents) as offered (name text, version int)
  where status = 'connected' and not exists (
    select from ${agentBuilds} seen
    where (seen.agent, seen.version, seen.build) = (offered.name, offered.version, coalesce(${workers}.build, '')))
  group by 1, 2, 3 order by 4, 1, 2, 3`);

/** Whether the new code may have to load checkpoints that older code wrote. An agent's first build never has to. */
async function inheritsRuns(tx: Executor, { agent, firstSeenAt }: Build): Promise<boolean> {
  const older = and(eq(runs.agent, agent), unfinished, lte(runs.createdAt, firstSeenAt));
  return (await tx.$count(agentBuilds, eq(agentBuilds.agent, agent))) > 1 && (await tx.$count(runs, older)) > 0;
}

/** Starts a dry resume when a version or a build connects that the agent has not run before. */
export async function drillNewBuilds(services: Services): Promise<void> {
  const found = await readJson(services.db.orm, unseen);
  if (found.length === 0) return;
  await transact(services, "shared", async (unit) => {
    const added = await unit.tx.insert(agentBuilds).values(found).onConflictDoNothing().returning();
    for (const [agent, code] of new Map(added.map((build) => [build.agent, build]))) {
      if (!(await inheritsRuns(unit.tx, code))) continue;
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
