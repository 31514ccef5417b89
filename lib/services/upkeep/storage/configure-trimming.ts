import { trimSettings } from "@/db/schema";
import { storageOperations, type Trimming } from "@/lib/contract/upkeep/storage";
import { authorise } from "@/lib/services/shared/authorise";
import { runCommand } from "@/lib/services/shared/command";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import { requireUnchanged } from "@/lib/services/shared/unchanged";
import { readTrimming } from "@/lib/services/upkeep/retention/settings";

export async function configureTrimming(caller: Caller, given: unknown): Promise<Trimming> {
  authorise(caller, "administer");
  const input = parse(storageOperations.configureTrimming.input, given);
  await runCommand(caller, { name: "configureTrimming", input }, async (tx) => {
    const [stored = { enabled: false, keepHours: null }] = await tx.select().from(trimSettings).for("update");
    const { enabled = stored.enabled, keepHours = stored.keepHours } = input;
    const wanted = { enabled, keepHours };
    requireUnchanged(input.expected, stored, wanted);
    await tx.insert(trimSettings).values(wanted).onConflictDoUpdate({ target: trimSettings.id, set: wanted });
  });
  return readTrimming(caller.db.orm, caller.retention);
}
