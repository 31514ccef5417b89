import { type SQL, sql } from "drizzle-orm";
import { epochMs, jsonRows, timestampOf } from "@/db/bulk";
import { operations } from "@/db/schema";
import type { Rejection } from "@/lib/contract/assurance/report";
import type { HoldRecord } from "@/lib/domain/engine/model/records";

const REJECTIONS_SHOWN = 20;

export interface Rejections {
  total: number;
  first: (Omit<Rejection, "at"> & { at: number })[];
}

/** A query on `members`: the effects that operators rejected while the hold kept their runs back. */
export function rejectionsUnder(hold: HoldRecord): SQL<Rejections> {
  const holdEnd = hold.releasedAt === null ? sql`null` : timestampOf(hold.releasedAt);
  return sql`(
    with rejected as materialized (
      select effect.id, run_id, members.agent, coalesce(label, key) as name, note, ended_at
      from ${operations} effect join members using (run_id)
      where status = 'rejected' and effect.agent = any(array(select distinct agent from members))
        and ended_at between ${timestampOf(hold.createdAt)} and least(released_at, ${holdEnd}, 'infinity'))
    select json_build_object('total', (select count(*) from rejected), 'first', ${jsonRows(sql`
      select run_id as "runId", agent, id as "operationId", name, note, ${epochMs(sql`ended_at`)} as at
      from rejected order by ended_at, id limit ${REJECTIONS_SHOWN}`)}))`;
}
