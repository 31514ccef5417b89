import { sql } from "drizzle-orm";
import { jsonRows, readTogether, timestampOf, uuidArray } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { familyMeters, runs } from "@/db/schema";
import type { Trouble } from "@/lib/domain/assurance/reviews/lead-up/signs";
import { overspendingOf, PEERS_READ, type Spender } from "@/lib/domain/assurance/reviews/lead-up/spending";
import type { Usage } from "@/sdk/src/protocol";

/** An agent's runs may all have failed, so the search for completed ones must end somewhere. */
const RUNS_SEARCHED = 5000;

/** Compares the `suspects` of a lead-up, which are all of `agent`, with its runs that had completed by the lead-up's end. */
export async function readOverspending(
  executor: Executor,
  agent: string,
  suspects: Spender[],
  { from, to }: { from: number; to: number },
): Promise<Trouble[]> {
  const { peers, olderIds } = await readTogether(executor, {
    peers: jsonRows<{ usage: Usage }>(sql`
      select whole -> 'usage' as usage
      from (select id, meter, status, is_drill, created_at, finished_at from ${runs}
          where agent = ${agent} and created_at <= ${timestampOf(to)} order by created_at desc limit ${RUNS_SEARCHED}) peer,
        lateral (select coalesce((select meter from ${familyMeters} where run_id = peer.id), peer.meter) as whole) counted
      where status = 'completed' and finished_at <= ${timestampOf(to)} and not is_drill and not whole ? 'lacksHistory'
      order by created_at desc limit ${PEERS_READ}`),
    olderIds: sql<string[]>`array(select id from ${runs}
      where id = any(${uuidArray(suspects.map(({ run }) => run.id))}) and created_at < ${timestampOf(from)})`,
  });
  return overspendingOf(
    suspects,
    peers.map(({ usage }) => usage),
    new Set(olderIds),
  );
}
