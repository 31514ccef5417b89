import { or, sql } from "drizzle-orm";
import { runs } from "@/db/schema";
import { canLoad, type RunKind, whyUnloadable } from "@/lib/domain/engine/model/versions";
import { block, hasCode, unblock } from "@/lib/domain/engine/run/blockers";
import { countKinds, ofKind } from "@/lib/services/engine/queries/run-kinds";
import { readOfferedAgents } from "@/lib/services/engine/queries/workers";
import { transact } from "@/lib/services/engine/transaction/transact";
import type { Services } from "@/lib/services/shared/context";

const CHUNK = 500;

const isBlocked = sql`(${runs.status} = 'blocked' and ${runs.blockers} @> '[{"code": "version_unsupported"}]')`;
// Only runs that have waited a second are blocked, so that a worker can restart without blocking every run in the
// queue.
const hasWaited = sql`${runs.readyAt} < now() - interval '1 second'`;

/** Blocks waiting runs that none of their agent's workers can load, and frees them when one connects that can. */
export async function checkVersions(services: Services): Promise<void> {
  const { orm } = services.db;
  const offered = await readOfferedAgents(orm);
  const isLoadable = (kind: RunKind): boolean => offered.some((agent) => canLoad(agent, kind));
  const isStranded = (kind: RunKind): boolean => !isLoadable(kind) && offered.some(({ name }) => name === kind.agent);

  const toBlock = or(...(await countKinds(orm, hasWaited)).filter(isStranded).map(ofKind));
  const toFree = or(...(await countKinds(orm, isBlocked)).filter(isLoadable).map(ofKind));
  const where = or(toBlock && sql`(${hasWaited} and ${toBlock})`, toFree && sql`(${isBlocked} and ${toFree})`);
  if (!where) return;

  await transact(services, "none", async (unit) => {
    for (const draft of await unit.lockRuns(where, { limit: CHUNK })) {
      if (isLoadable(draft.run)) unblock(draft, hasCode("version_unsupported"));
      else block(draft, { code: "version_unsupported", message: whyUnloadable(offered, draft.run) });
    }
  });
}
