import { randomUUID } from "node:crypto";
import { readTogether } from "@/db/bulk";
import { runOperations } from "@/lib/contract/engine/runs";
import { holdsCovering } from "@/lib/domain/engine/model/scope";
import { createRun } from "@/lib/domain/engine/run/create";
import { mayStart, refOf } from "@/lib/domain/shared/actors";
import { shortId } from "@/lib/domain/shared/format";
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
  const { ifHeld, ...parsed } = parse(runOperations.startRun.input, given);
  if (!mayStart(caller.actor, parsed.agent))
    throw new ServiceError(
      "forbidden",
      `agent: this token may not start ${parsed.agent}. An admin can create one that lists it, on the dashboard's Tokens page.`,
    );
  const start = { ...parsed, input: encodeField("input", parsed.input) };
  // The default is left out, so that a repeat matches a start that an older replica took under the same key.
  const input = ifHeld === "refuse" ? { ...start, ifHeld } : start;
  const runId = await transactCommand(caller, "shared", { name: "startRun", input }, async (unit) => {
    const id = randomUUID();
    const lineage = { id, agent: start.agent, labels: start.labels, ancestorIds: [], ancestorAgents: [] };
    const world = toWorld(await readTogether(unit.tx, worldQueriesAbout([lineage])));
    const draft = createRun(world, {
      ...start,
      id,
      isDrill: false,
      startedBy: refOf(caller.actor),
      trace: caller.trace,
    });
    // Under the hold lock, a hold that could cover a new run has either committed or waits for this transaction.
    const [hold] = holdsCovering(world.holds, draft.run);
    if (hold && ifHeld === "refuse")
      throw new ServiceError("held", `The hold ${shortId(hold.id)} would cover this run, so it was not started.`);
    unit.addRun(draft);
    return id;
  });
  return getRun(caller, { runId });
}
