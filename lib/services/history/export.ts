import type { Executor } from "@/db/database";
import { historyCsvHeader, historyCsvRows } from "@/lib/domain/review/csv";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { parse } from "@/lib/services/parse";
import { readHistory } from "./entries";
import { type HistoryFilters, historyFilters } from "./fields";

const ROWS_AT_A_TIME = 500;

async function* chunksOf(executor: Executor, filters: HistoryFilters): AsyncGenerator<string> {
  yield historyCsvHeader;
  let cursor: string | undefined;
  do {
    const page = await readHistory(executor, { ...filters, cursor, limit: ROWS_AT_A_TIME });
    yield historyCsvRows(page.items);
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
}

/** Every matching entry as CSV, read as it is sent. A refusal is thrown here, before any of it. */
export function exportHistory(caller: Caller, input: unknown): AsyncGenerator<string> {
  authorise(caller, "read");
  return chunksOf(caller.db.orm, parse(historyFilters, input));
}
