import { sql } from "drizzle-orm";
import { readJson } from "@/db/bulk";
import { isLockTimeout } from "@/db/errors";
import { holds, runs } from "@/db/schema";
import { withIds } from "@/lib/services/engine/queries/filters";
import { transactCommand, type UnitOfWork } from "@/lib/services/engine/transaction/transact";
import type { Command } from "@/lib/services/shared/command";
import type { Caller } from "@/lib/services/shared/context";
import type { Scope } from "@/sdk/src/protocol";

/** A hold on up to this many runs locks their rows, and not the fleet. */
const MOST_RUNS_LOCKED = 20;

/** Places or releases a hold, and gives its id. */
type Change = (unit: UnitOfWork) => Promise<string>;

/** A descendant could spawn a child that has no row to lock yet, so a hold on a family needs the hold lock. */
class HasChildren extends Error {}

/** Every admission locks its run before it reads the holds, so locking these runs orders the change against theirs. */
function changeLockingRuns(caller: Caller, runIds: string[], command: Command, change: Change): Promise<string> {
  return transactCommand(caller, "shared", command, async (unit) => {
    // The next press waits for this connection. The hold lock gives the same order without waiting for any row.
    await unit.tx.execute(sql`set local lock_timeout = '100ms'`);
    const locked = sql<
      boolean[]
    >`array(select has_children from ${runs} where ${withIds(runIds)} order by id for update)`;
    if ((await readJson(unit.tx, locked)).includes(true)) throw new HasChildren();
    const holdId = await change(unit);
    await unit.lockRuns(withIds(runIds));
    unit.write(sql`update ${holds} set synced = true where id = ${holdId}`);
    return holdId;
  });
}

/**
 * Runs a command that places or releases a hold on this scope. If the scope is a few runs, only those wait for it, and
 * the one commit also updates their rows. Any other scope takes the hold lock exclusively. Call `beginSync`
 * afterwards.
 */
export async function changeHoldOn(caller: Caller, scope: Scope, command: Command, change: Change): Promise<string> {
  if ("runIds" in scope && scope.runIds.length <= MOST_RUNS_LOCKED) {
    try {
      return await changeLockingRuns(caller, scope.runIds, command, change);
    } catch (error) {
      if (!(error instanceof HasChildren || isLockTimeout(error))) throw error;
    }
  }
  return transactCommand(caller, "exclusive", command, change);
}
