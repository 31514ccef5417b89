import { and, desc, eq, lt, type SQL, sql } from "drizzle-orm";
import { jsonRows, readTogether } from "@/db/bulk";
import {
  auditAction,
  auditActorAndAction,
  auditActorId,
  auditEntries,
  auditListsIds,
  auditSubjectId,
} from "@/db/schema";
import { type AuditChoices, auditOperations } from "@/lib/contract/access/audit";
import type { AuditEntry } from "@/lib/contract/shared/audit";
import { iso } from "@/lib/domain/shared/time";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { pageOf } from "@/lib/services/shared/paging";
import { parse } from "@/lib/services/shared/parse";
import type { Page } from "@/sdk/src/protocol";

const MAX_CHOICES = 500;

/**
 * Entries get their time and their number under the same lock, so both are in the same order. That lets a time be
 * turned into a number, which every filter's index can use.
 */
function madeBefore(ms: number): SQL {
  const instant = sql`'epoch'::timestamptz + ${String(ms)}::text::bigint * interval '1 ms'`;
  return sql`number <= (select number from ${auditEntries} where at < ${instant} order by at desc, number desc limit 1)`;
}

function hasActorAndAction(actor: string | undefined, action: string | undefined): SQL | undefined {
  if (actor) return action ? eq(auditActorAndAction, `${actor} ${action}`) : eq(auditActorId, actor);
  return action ? eq(auditAction, action) : undefined;
}

function isAbout(id: string): SQL {
  return sql`number = any(array(
    select number from ${auditEntries} where ${auditSubjectId} = ${id}
    union all
    select number from ${auditEntries} where ${auditListsIds} and strpos(record::text, ${JSON.stringify(id)}) > 0
  ))`;
}

export async function listAudit(caller: Caller, input: unknown): Promise<Page<AuditEntry>> {
  authorise(caller, "administer");
  const { action, actor, about, before, limit, cursor } = parse(auditOperations.listAudit.input, input);
  const rows = await caller.db.orm
    .select()
    .from(auditEntries)
    .where(
      and(
        hasActorAndAction(actor, action),
        about ? isAbout(about) : undefined,
        before === undefined ? undefined : madeBefore(before),
        cursor ? lt(auditEntries.number, cursor) : undefined,
      ),
    )
    .orderBy(desc(auditEntries.number))
    .limit(limit + 1);
  const entries = rows.map(({ number, at, record, hash }) => ({ ...record, number, at: iso(at), hash }));
  return pageOf(entries, limit, ({ number }) => String(number));
}

/**
 * The newest record for each distinct `value`. The query jumps from one value to the next in the index, so its cost
 * depends on the number of values and not on the length of the trail.
 */
function oneForEach(value: SQL, select: SQL): SQL {
  const step = (where: SQL) =>
    sql`select ${value} as value, record from ${auditEntries} where ${where} order by ${value} desc, number desc limit 1`;
  return sql`
    with recursive hops as (
      (${step(sql`${value} is not null`)})
      union all
      select next.* from hops, lateral (${step(sql`${value} < hops.value`)}) next
    )
    select ${select} from hops limit ${MAX_CHOICES}`;
}

/** What the trail can be filtered by. */
export async function listAuditChoices(caller: Caller): Promise<AuditChoices> {
  authorise(caller, "administer");
  const found = await readTogether(caller.db.orm, {
    actions: jsonRows<{ value: string }>(oneForEach(auditAction, sql`value`)),
    actors: jsonRows<AuditChoices["actors"][number]>(
      oneForEach(
        auditActorId,
        sql`value as id, record -> 'actor' ->> 'kind' as kind, record -> 'actor' ->> 'name' as name`,
      ),
    ),
  });
  return { actions: found.actions.map(({ value }) => value), actors: found.actors };
}
