import type { Executor } from "@/db/database";
import { trimSettings } from "@/db/schema";
import type { Trimming } from "@/lib/contract/upkeep/storage";

/** How many days to keep each kind of data. Null keeps it for ever. */
export interface Retention {
  runsDays: number | null;
  historyDays: number | null;
}

declare module "@/lib/services/shared/context" {
  interface Services {
    retention: Retention;
  }
}

export async function readTrimming(executor: Executor, { runsDays }: Retention): Promise<Trimming> {
  const [{ enabled, keepHours } = { enabled: false, keepHours: null }] = await executor.select().from(trimSettings);
  const defaultHours = runsDays === null ? null : runsDays * 24;
  return { enabled, keepHours, defaultHours, trimsAfterHours: enabled ? (keepHours ?? defaultHours) : null };
}
