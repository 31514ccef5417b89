"use server";

import { act } from "@/app/_server/act";
import { abortEffects } from "@/lib/services/runs/abort";
import { killRuns } from "@/lib/services/runs/kill";
import { resumeRuns } from "@/lib/services/runs/resume";
import { startRun } from "@/lib/services/runs/start";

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
