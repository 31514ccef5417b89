import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { rename } from "node:fs/promises";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { openDatabase } from "@/db/drivers/open";
import { migrationsFolder } from "@/db/migrate";
import { packageRoot } from "@/lib/package-root";
import manifest from "@/package.json" with { type: "json" };
import { wasmFlags } from "./economies";
import { folderUntilExit } from "./scratch";

// Every process that opens the embedded database for a test imports this file first.
for (const flag of wasmFlags()) setFlagsFromString(flag);

export const cacheFolder = join(packageRoot, ".cache", "test");

/** A migrated data folder to copy. It takes seconds to make, so it is kept until the migrations or PGlite change. */
export async function embeddedTemplate(): Promise<string> {
  const key = createHash("sha256")
    .update(JSON.stringify(readMigrationFiles({ migrationsFolder })))
    .update(manifest.dependencies["@electric-sql/pglite"])
    .digest("hex");
  const template = join(cacheFolder, `embedded-${key.slice(0, 16)}`);
  if (existsSync(template)) return template;

  const draft = folderUntilExit(cacheFolder, "draft-");
  await (await openDatabase({ dataDir: draft })).close();
  await rename(draft, template).catch((error) => {
    const anotherRunMadeIt = existsSync(template);
    if (!anotherRunMadeIt) throw error;
  });
  return template;
}
