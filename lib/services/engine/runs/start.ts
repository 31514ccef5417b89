import { randomUUID } from "node:crypto";
import { readTogether } from "@/db/bulk";
import { runOperations } from "@/lib/contract/engine/runs";
import { createRun } from "@/lib/domain/engine/run/create";
import { mayStart, refOf } from "@/lib/domain/shared/actors";
import { encodeField } from "@/lib/services/engine/payloads/store";
import { authoriseOrOwn } from "@/lib/services/engine/queries/own-runs";
import { toWorld, worldQueriesAbout } from "@/lib/services/engine/queries/world";
import { transactCommand } from "@/lib/services/engine/transaction/transact";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import type { Run } from "@/sdk/src/protocol";
import { getRun } from "./read";

/** The agent need not be connected yet: the run waits in the queue, and shows as overdue if none comes. */
export async function startRun(caller: Caller, given: unknown): Promise<Run> {
  authoriseOrOwn(caller, "operate");
  const parsed = parse(runOperations.startRun.input, given);
  if (!mayStart(caller.actor, parsed.agent))
    throw new ServiceError(
      "forbidden",
      `agent: this token may not start ${parsed.agent}. Ask an admin for one that lists it.`,
    );
  const start = { ...parsed, input: encodeField("input", parsed.input) };
  const runId = await transactCommand(caller, "shared", { name: "startRun", input: start }, async (unit) => {
    const id = randomUUID();
    const lineage = { id, agent: start.agent, labels: start.labels, ancestorIds: [], ancestorAgents: [] };
    const world = toWorld(await readTogether(unit.tx, worldQueriesAbout([lineage])));
    unit.addRun(
      createRun(world, { ...start, id, isDrill: false, startedBy: refOf(caller.actor), trace: caller.trace }),
    );
    return id;
  });
  return getRun(caller, { runId });
}
