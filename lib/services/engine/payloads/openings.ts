import { lt, sql } from "drizzle-orm";
import { jsonParameter } from "@/db/bulk";
import { auditDrafts, payloadOpenings } from "@/db/schema";
import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import { auditRecordOf, recordText } from "@/lib/domain/shared/audit";
import type { Caller, Services } from "@/lib/services/shared/context";
import type { ActorRef } from "@/sdk/src/protocol";

/**
 * A live page fetches the same payload several times a second. So one person's look at one payload is recorded once in
 * this time.
 */
const lately = sql`now() - interval '15 minutes'`;

/**
 * Operations' details and messages are read as lists, so each kind is recorded once for the run, and not once for each id.
 */
const listed = /^(details|message):.*/;

/**
 * Records on the audit trail that the caller opened these payloads. Call it before they are sent, so that they are not
 * shown if the trail cannot be written.
 */
export async function auditOpening(
  { db, actor, project }: Caller,
  run: { id: string; agent: string; startedBy: ActorRef },
  names: string[],
): Promise<void> {
  // Whoever started a run already knows its input. Starting a run answers with that input, so recording it would also
  // make two entries for every start.
  const newToCaller = names.filter((name) => name !== payloadNames.input || run.startedBy.id !== actor.id);
  const opened = [...new Set(newToCaller.map((name) => name.replace(listed, "$1")))].sort();
  if (opened.length === 0) return;
  const record = auditRecordOf(actor, {
    name: "openPayload",
    input: { runId: run.id, agent: run.agent, opened },
    project,
  });
  await db.orm.execute(sql`
    with noted as (
      insert into ${payloadOpenings} as opening (actor_id, run_id, kind, audited_at)
      select ${actor.id}, ${run.id}::uuid, wanted, now() from json_array_elements_text(${jsonParameter(opened)}) wanted
      where not exists (
        select from ${payloadOpenings}
        where actor_id = ${actor.id} and run_id = ${run.id} and kind = wanted and audited_at > ${lately}
      )
      on conflict (actor_id, run_id, kind) do update set audited_at = now() where opening.audited_at <= ${lately}
      returning kind
    )
    insert into ${auditDrafts} (record) select ${recordText(record)} where exists (select from noted)`);
}

export async function forgetOldOpenings({ db }: Services): Promise<void> {
  await db.orm.delete(payloadOpenings).where(lt(payloadOpenings.auditedAt, lately));
}
