import { z } from "zod";
import { payloadNames } from "@/lib/domain/payload-names";
import { authorise } from "@/lib/services/authorise";
import type { Caller } from "@/lib/services/context";
import { id } from "@/lib/services/fields";
import { parse } from "@/lib/services/parse";
import { showPayloads } from "@/lib/services/payloads/show";
import type { Run } from "@/sdk/src/protocol";
import { readSummary } from "./summaries";

export const runInput = z.strictObject({ runId: id });

export async function getRun(caller: Caller, input: unknown): Promise<Run> {
  authorise(caller, "read");
  const { runId } = parse(runInput, input);
  const run = await readSummary(caller.db.orm, runId);
  const isCompleted = run.status === "completed";
  const shown = await showPayloads(
    caller,
    run,
    isCompleted ? [payloadNames.input, payloadNames.result] : [payloadNames.input],
  );
  return { ...run, input: shown.get(payloadNames.input), result: isCompleted ? shown.get(payloadNames.result) : null };
}
