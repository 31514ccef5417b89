import { randomUUID } from "node:crypto";
import { and, eq } from "drizzle-orm";
import { databaseNow, readJson } from "@/db/bulk";
import { drills } from "@/db/schema";
import { type Drill, drillOperations } from "@/lib/contract/assurance/drills";
import { createDrill, type DrillRequest, optionsFor } from "@/lib/domain/assurance/drills/create";
import { refOf } from "@/lib/domain/shared/actors";
import { transactCommand, type UnitOfWork } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import { requireFittingOptions } from "./options";
import { getDrill } from "./read";
import { requireDrillable } from "./subjects";

const MAX_RUNNING = 10;

/** Only records the drill. The job that calls `advanceDrills` starts it, on whichever replica gets there first. */
export async function insertDrill(unit: UnitOfWork, request: DrillRequest): Promise<string> {
  const drill = createDrill(randomUUID(), request, await readJson(unit.tx, databaseNow));
  await unit.tx.insert(drills).values(drill);
  const { id: drillId, agent, kind, trigger } = drill;
  unit.record(
    { type: "drill.started", data: { drillId, agent, kind, trigger } },
    { at: drill.createdAt, actor: drill.startedBy },
  );
  unit.topics.add("runs");
  return drillId;
}

export async function startDrill(caller: Caller, given: unknown): Promise<Drill> {
  authorise(caller, "operate");
  const input = parse(drillOperations.startDrill.input, given);
  const { agent, kind, reason } = input;
  const options = optionsFor(kind, input);
  requireFittingOptions(kind, options);
  const drillId = await transactCommand(caller, "shared", { name: "startDrill", input }, async (unit) => {
    await requireDrillable(unit.tx, agent, kind);
    if ((await unit.tx.$count(drills, and(eq(drills.agent, agent), eq(drills.status, "running")))) >= MAX_RUNNING)
      throw new ServiceError("conflict", `${MAX_RUNNING} drills of ${agent} are running. Wait for one, or stop it.`);
    return insertDrill(unit, { agent, kind, options, reason, trigger: "command", startedBy: refOf(caller.actor) });
  });
  return getDrill(caller, { drillId });
}
