import { setTimeout } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { jsonRows, readJson } from "@/db/bulk";
import type { Database } from "@/db/database";
import { runs } from "@/db/schema";
import { withIds } from "@/lib/services/engine/queries/filters";

declare module "@/lib/services/shared/context" {
  interface Services {
    runVersions: RunVersions;
  }
}

export const LOOK_EVERY_MS = 200;

/**
 * Tells waiting requests whether their runs' rows have been written. All those of a project share one query for each
 * look, since a large hold can leave thousands waiting, and their own queries would slow down the next press.
 */
export class RunVersions {
  private coming: { runIds: Set<string>; versions: Promise<Map<string, string>> } | undefined;

  constructor(private readonly db: Database) {}

  /** Waits for the next look, and gives a text that changes with each write to the run's row. */
  async next(runId: string): Promise<string | undefined> {
    if (!this.coming) {
      const runIds = new Set<string>();
      this.coming = { runIds, versions: this.look(runIds) };
    }
    this.coming.runIds.add(runId);
    return (await this.coming.versions).get(runId);
  }

  private async look(runIds: Set<string>): Promise<Map<string, string>> {
    await setTimeout(LOOK_EVERY_MS);
    this.coming = undefined;
    const rows = await readJson(
      this.db.orm,
      jsonRows<{ id: string; version: string }>(
        sql`select id, xmin::text as version from ${runs} where ${withIds(runIds)}`,
      ),
    );
    return new Map(rows.map(({ id, version }) => [id, version]));
  }
}
