import { and, desc, lt } from "drizzle-orm";
import type { Executor } from "@/db/database";
import { auditEntries } from "@/db/schema";
import { type AuditEntry, type AuditFilters, auditOperations } from "@/lib/contract/access/audit";
import { auditColumns, hasWords } from "@/lib/domain/access/audit/reading";
import { csvOf } from "@/lib/domain/shared/csv";
import { wordsOf } from "@/lib/domain/shared/search";
import { iso } from "@/lib/domain/shared/time";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { everyPage, pageOf } from "@/lib/services/shared/paging";
import { parse } from "@/lib/services/shared/parse";
import type { Page } from "@/sdk/src/protocol";
import { explain } from "./explain";
import { conditionOf } from "./filters";

const ENTRIES_AT_A_TIME = 500;
/** A search that has read this many entries answers with what it has found, and with a cursor from which to go on. */
const MOST_ENTRIES_SEARCHED = 5000;

async function readEntries(
  executor: Executor,
  filters: AuditFilters,
  limit: number,
  cursor: number | undefined,
): Promise<Page<AuditEntry>> {
  const condition = await conditionOf(executor, filters);
  const words = wordsOf(filters.q ?? "");
  const size = words.length > 0 ? ENTRIES_AT_A_TIME : limit + 1;
  const found: AuditEntry[] = [];
  let below = cursor;
  for (let read = 0; read < MOST_ENTRIES_SEARCHED; read += size) {
    const rows = await executor
      .select()
      .from(auditEntries)
      .where(and(condition, below ? lt(auditEntries.number, below) : undefined))
      .orderBy(desc(auditEntries.number))
      .limit(size);
    const stored = rows.map(({ number, at, record, hash }) => ({ ...record, number, at: iso(at), hash }));
    found.push(...(await explain(executor, stored)).filter((entry) => hasWords(entry, words)));
    if (found.length > limit || rows.length < size) return pageOf(found, limit, ({ number }) => String(number));
    below = rows.at(-1)?.number;
  }
  return { items: found, nextCursor: String(below) };
}

export async function listAudit(caller: Caller, input: unknown): Promise<Page<AuditEntry>> {
  authorise(caller, "administer");
  const { limit, cursor, ...filters } = parse(auditOperations.listAudit.input, input);
  return readEntries(caller.db.orm, filters, limit, cursor);
}

/** Every matching entry as CSV, read as it is sent. A refusal is thrown here, before anything is sent. */
export function exportAudit(caller: Caller, input: unknown): AsyncGenerator<string> {
  authorise(caller, "administer");
  const { timeZone, ...filters } = parse(auditOperations.exportAudit.input, input);
  const pages = everyPage((cursor) =>
    readEntries(caller.db.orm, filters, ENTRIES_AT_A_TIME, cursor ? Number(cursor) : undefined),
  );
  return csvOf(auditColumns(caller.publicUrl, timeZone), pages);
}
