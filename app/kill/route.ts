import { answerPlainForm } from "@/app/_server/plain-form";
import { pathOfRuns } from "@/lib/client/engine/fleet-filters";
import { killRuns } from "@/lib/services/engine/runs/kill";

const words = { refused: "Nothing was killed.", unsure: "The runs may not have been killed." };

/** It needs no idempotency key: a run that has already been killed is passed over. */
export function POST(request: Request): Promise<Response> {
  return answerPlainForm(request, words, async (caller, form) => {
    const runIds = form.getAll("runId").map(String);
    await killRuns(caller, { runIds, reason: form.get("reason") });
    return pathOfRuns(runIds, "killed");
  });
}
