import { z } from "zod";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { readWorld } from "@/lib/services/engine/world";
import { id } from "@/lib/services/fields";
import { parse } from "@/lib/services/parse";
import type { Hold } from "@/sdk/src/protocol";
import { findHold } from "./find";
import { viewHold } from "./view";

export const holdInput = z.strictObject({ holdId: id });

export async function getHold(caller: Caller, input: unknown): Promise<Hold> {
  authorise(caller, "read");
  const { holdId } = parse(holdInput, input);
  const { orm } = caller.db;
  const world = await readWorld(orm);
  return viewHold(orm, world, world.holds.find((hold) => hold.id === holdId) ?? (await findHold(orm, holdId)));
}
