import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { readWorld } from "@/lib/services/engine/world";

export async function getFleet(caller: Caller): Promise<{ targetMs: number }> {
  authorise(caller, "read");
  const { targetMs } = await readWorld(caller.db.orm);
  return { targetMs };
}
