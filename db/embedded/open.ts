import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { drizzle } from "drizzle-orm/pglite";
import type { Database } from "@/db/database";
import { errorCode } from "@/db/errors";
import { StartError } from "@/lib/start-error";
import { createCluster } from "./create-cluster";
import { DurablePGlite } from "./durable-pglite";
import { lockFolder } from "./folder-lock";

export interface EmbeddedOptions {
  dataDir: string;
  /** Called before a first start, which takes some seconds. */
  onCreate?: () => void;
}

export async function openEmbedded({ dataDir, onCreate }: EmbeddedOptions): Promise<Database> {
  const unlock = await claimFolder(dataDir);
  try {
    const cluster = join(dataDir, "postgres");
    if (!existsSync(cluster)) {
      onCreate?.();
      await createCluster(cluster);
    }
    const client = new DurablePGlite(cluster);
    await client.waitReady;
    const orm = drizzle(client);
    return {
      kind: "embedded",
      poolSize: 1,
      orm,
      transaction: (work, config) => orm.transaction(work, config),
      async listen(channel, onNotice) {
        await client.listen(channel, onNotice);
      },
      async close() {
        // Waits its turn behind the transactions already begun.
        await client.exec("select 1");
        await client.close();
        await unlock();
      },
    };
  } catch (error) {
    await unlock();
    throw error;
  }
}

async function claimFolder(dataDir: string): Promise<() => Promise<void>> {
  try {
    await mkdir(dataDir, { recursive: true, mode: 0o700 });
    return await lockFolder(dataDir);
  } catch (error) {
    if (error instanceof StartError) throw error;
    throw new StartError(
      `Cannot use the data folder ${dataDir} (${errorCode(error)}). Set PAUSEPOINT_DATA_DIR to a local folder that you may write to.`,
    );
  }
}
