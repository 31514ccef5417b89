import fs from "node:fs";
import { setImmediate } from "node:timers/promises";
import { PGlite } from "@electric-sql/pglite";
import { NodeFS } from "@electric-sql/pglite/nodefs";

// This file leans on PGlite's internals. Its version is pinned, and test/db/durability.embedded.test.ts guards each of them.

interface EmscriptenModule {
  NODEFS: { stream_ops: { fsync?: (stream: { nfd?: number }) => number } };
}

/** Emscripten's file system answers fsync without syncing anything. */
class SyncingFileSystem extends NodeFS {
  override async init(...args: Parameters<NodeFS["init"]>) {
    const { emscriptenOpts } = await super.init(...args);
    const addFsync = (module: unknown) => {
      (module as EmscriptenModule).NODEFS.stream_ops.fsync = ({ nfd }) => {
        if (nfd !== undefined) fs.fsyncSync(nfd);
        return 0;
      };
    };
    return { emscriptenOpts: { ...emscriptenOpts, preRun: [...(emscriptenOpts.preRun ?? []), addFsync] } };
  }
}

/** A PGlite whose commits reach the disk, and which lets timers and sockets run between transactions. */
export class DurablePGlite extends PGlite {
  constructor(folder: string) {
    // A smaller sample than the default keeps ANALYZE, which blocks the process, short.
    const settings = ["fsync=on", "wal_sync_method=fsync", "timezone=UTC", "default_statistics_target=20"];
    super({
      fs: new SyncingFileSystem(folder),
      startParams: [
        ...PGlite.defaultStartParams.filter((flag) => flag !== "-F"),
        ...settings.flatMap((setting) => ["-c", setting]),
      ],
    });
  }

  override _runExclusiveTransaction<T>(work: () => Promise<T>): Promise<T> {
    return super._runExclusiveTransaction(async () => {
      await setImmediate();
      return work();
    });
  }
}
