import type { HistoryEntry } from "@/lib/domain/review/views";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { pageLimit, timeCursor } from "@/lib/services/paging";
import { parse } from "@/lib/services/parse";
import type { Page } from "@/sdk/src/protocol";
import { readHistory } from "./entries";
import { historyFilters } from "./fields";

export const listHistoryInput = historyFilters.extend({ limit: pageLimit(50, 200), cursor: timeCursor });

export async function listHistory(caller: Caller, input: unknown): Promise<Page<HistoryEntry>> {
  authorise(caller, "read");
  return readHistory(caller.db.orm, parse(listHistoryInput, input));
}
