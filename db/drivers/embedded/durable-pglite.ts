import fs from "node:fs";
import { PGlite, protocol } from "@electric-sql/pglite";
import { NodeFS } from "@electric-sql/pglite/nodefs";
import type { Disk } from "@/db/database";
import type { UnavailabilityLog } from "@/db/errors";
import { DISK_FULL, unavailabilityOf } from "@/db/errors";
import { describeFullDisk } from "./disk";

// This file depends on PGlite's internals. PGlite's version is therefore pinned, and the tests of durability and of a
// full disk fail if those internals change.

interface EmscriptenModule {
  NODEFS: { stream_ops: { fsync?: (stream: { nfd?: number }) => number } };
}

/**
 * Emscripten's file system reports that fsync succeeded without syncing anything, so this one adds a real fsync. It
 * also passes on `onAbort`, because PGlite lets only a file system set Emscripten's options.
 */
class SyncingFileSystem extends NodeFS {
  constructor(
    folder: string,
    private readonly onAbort: () => void,
  ) {
    super(folder);
  }

  override async init(...args: Parameters<NodeFS["init"]>) {
    const { emscriptenOpts } = await super.init(...args);
    const addFsync = (module: unknown) => {
      (module as EmscriptenModule).NODEFS.stream_ops.fsync = ({ nfd }) => {
        if (nfd !== undefined) fs.fsyncSync(nfd);
        return 0;
      };
    };
    const preRun = [...(emscriptenOpts.preRun ?? []), addFsync];
    return { emscriptenOpts: { ...emscriptenOpts, preRun, onAbort: this.onAbort } };
  }
}

export interface DurableOptions {
  readDisk(): Disk;
  unavailability: UnavailabilityLog;
  /**
   * Called when PostgreSQL has crashed, with the reason that it logged. This must end the process. Otherwise PGlite
   * would keep calling the crashed PostgreSQL in a loop that lets nothing else run, not even a signal's handler.
   */
  onCrash(reason: string): never;
}

/** A PGlite whose commits reach the disk, and which only reads while its disk is full. */
export class DurablePGlite extends PGlite {
  private isReadOnly = false;

  constructor(
    private readonly folder: string,
    private readonly durableOptions: DurableOptions,
  ) {
    // A smaller sample than the default keeps ANALYZE, which blocks the process, short.
    const settings = ["fsync=on", "wal_sync_method=fsync", "timezone=UTC", "default_statistics_target=20"];
    let lastFatalError = "no reason given";
    super({
      fs: new SyncingFileSystem(folder, () => durableOptions.onCrash(lastFatalError)),
      onStderr(line) {
        lastFatalError = /(?:PANIC|FATAL): +(.*)/.exec(line)?.[1] ?? lastFatalError;
        return false;
      },
      startParams: [
        ...PGlite.defaultStartParams.filter((flag) => flag !== "-F"),
        ...settings.flatMap((setting) => ["-c", setting]),
      ],
    });
  }

  override _runExclusiveTransaction<T>(work: () => Promise<T>): Promise<T> {
    return super._runExclusiveTransaction(async () => {
      const disk = this.durableOptions.readDisk();
      await this.setReadOnly(disk.state === "full");
      try {
        return await work();
      } catch (error) {
        const cause = unavailabilityOf(error);
        const wasRefused = cause === "read_only" && this.isReadOnly;
        if (wasRefused || cause === "disk_full") this.durableOptions.unavailability.note("disk_full");
        throw wasRefused ? Object.assign(new Error(describeFullDisk(this.folder, disk)), { code: DISK_FULL }) : error;
      }
    });
  }

  private async setReadOnly(isReadOnly: boolean): Promise<void> {
    if (isReadOnly === this.isReadOnly) return;
    await this.execProtocol(protocol.serialize.query(`set default_transaction_read_only = ${isReadOnly}`));
    this.isReadOnly = isReadOnly;
  }
}
