import { randomUUID } from "node:crypto";
import { z } from "zod";
import { refOf } from "@/lib/domain/access";
import { createRun } from "@/lib/domain/run/create";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { transactCommand } from "@/lib/services/engine/transact";
import { readWorld } from "@/lib/services/engine/world";
import { agentName, labels } from "@/lib/services/fields";
import { parse } from "@/lib/services/parse";
import { encodeField } from "@/lib/services/payloads/encode";
import type { Run } from "@/sdk/src/protocol";
import { getRun } from "./get";

export const startRunInput = z.strictObject({
  agent: agentName,
  input: z.unknown().optional(),
  labels: labels.default({}),
});

/** The agent need not be connected yet: the run waits in the queue, and shows as overdue if none comes. */
export async function startRun(caller: Caller, given: unknown): Promise<Run> {
  authorise(caller, "operate");
  const parsed = parse(startRunInput, given);
  const start = { ...parsed, input: encodeField("input", parsed.input) };
  const runId = await transactCommand(caller, "shared", { name: "startRun", input: start }, async (unit) => {
    const id = randomUUID();
    unit.addRun(createRun(await readWorld(unit.tx), { ...start, id, isDrill: false, startedBy: refOf(caller.actor) }));
    return id;
  });
  return getRun(caller, { runId });
}
