import { open, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";

/**
 * Creates PostgreSQL's data files in a temporary folder and then renames it, so that a first start that is interrupted
 * leaves no half-built database behind.
 */
export async function createCluster(folder: string): Promise<void> {
  const draft = `${folder}.new`;
  await rm(draft, { recursive: true, force: true });
  await (await PGlite.create(draft)).close();
  await syncFiles(draft);
  await rename(draft, folder);
}

async function syncFiles(folder: string): Promise<void> {
  const entries = await readdir(folder, { withFileTypes: true });
  for (const entry of entries) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) {
      await syncFiles(path);
    } else {
      const file = await open(path, "r+");
      await file.sync().finally(() => file.close());
    }
  }
}
