import { asc, eq, inArray, sql } from "drizzle-orm";
import type { Executor } from "@/db/database";
import { agents } from "@/db/schema";
import type { AgentDeclaration } from "@/sdk/src/protocol";

/**
 * Stores what a worker declares about its agents. `newestConnected` gives the highest version among the connected
 * workers, so that an old worker which reconnects does not overwrite a newer declaration.
 */
export async function declareAgents(
  tx: Executor,
  declarations: AgentDeclaration[],
  newestConnected: (agent: string) => number,
): Promise<void> {
  const names = declarations.map(({ name }) => name).toSorted();
  await tx
    .insert(agents)
    .values(names.map((name) => ({ name, overrides: {}, createdAt: sql`now()` })))
    .onConflictDoNothing();
  const known = await tx
    .select()
    .from(agents)
    .where(inArray(agents.name, names))
    .orderBy(asc(agents.name))
    .for("update");

  for (const { drillInput = null, ...declared } of declarations) {
    const earlier = known.find(({ name }) => name === declared.name)?.declaration;
    // Old checkpoints keep their old fields, so a name that was ever secret stays so.
    const secrets = [...new Set([...(earlier?.secrets ?? []), ...declared.secrets])];
    const change =
      earlier && newestConnected(declared.name) > declared.version
        ? { declaration: { ...earlier, secrets } }
        : { declaration: { ...declared, secrets }, drillInput };
    await tx.update(agents).set(change).where(eq(agents.name, declared.name));
  }
}
