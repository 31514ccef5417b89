/** An agent's budget and policies. */
import { z } from "zod";
import { ms } from "@/lib/contract/shared/answers";
import { durationMs } from "@/lib/contract/shared/inputs";

function phasesOf<Duration extends z.ZodType>(duration: Duration) {
  return { signalMs: duration, drainMs: duration, checkpointMs: duration };
}

function settingsOf<Budget extends z.ZodType, Duration extends z.ZodType>(budget: Budget, duration: Duration) {
  return z.object({
    budget,
    overrun: z
      .enum(["wait", "abort"])
      .describe("What to do when the drain has used up its budget: keep waiting for effects, or abort them."),
    gapWarnMs: duration.describe("A run that works for longer than this without saving anything gets a warning."),
    resumeTimeoutMs: duration.describe("A resume that has shown no progress within this time has failed."),
  });
}

export const budget = z.object(phasesOf(ms)).meta({ id: "Budget" });

export const agentSettings = settingsOf(budget, ms);

/** As a worker declares them or an operator sets them, with limits on each figure. */
export const agentSettingsInput = settingsOf(z.strictObject(phasesOf(durationMs)), durationMs);
