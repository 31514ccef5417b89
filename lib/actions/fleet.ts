"use server";

import { act } from "@/lib/actions/shared/act";
import { abortEffects } from "@/lib/services/engine/runs/abort";
import { killRuns } from "@/lib/services/engine/runs/kill";
import { resumeRuns } from "@/lib/services/engine/runs/resume";
import { startRun } from "@/lib/services/engine/runs/start";

export async function startRunAction(input: unknown, key: string) {
  return act(startRun, input, key);
}

export async function resumeRunsAction(input: unknown, key: string) {
  return act(resumeRuns, input, key);
}

export async function killRunsAction(input: unknown, key: string) {
  return act(killRuns, input, key);
}

export async function abortEffectsAction(input: unknown, key: string) {
  return act(abortEffects, input, key);
}
