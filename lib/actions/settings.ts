"use server";

import { act } from "@/lib/actions/shared/act";
import { configureAgent } from "@/lib/services/engine/agents/configure";
import { configureFleet } from "@/lib/services/engine/agents/fleet-settings";
import { drainWorker } from "@/lib/services/engine/workers/drain";

export async function configureAgentAction(input: unknown, key: string) {
  return act(configureAgent, input, key);
}

export async function configureFleetAction(input: unknown, key: string) {
  return act(configureFleet, input, key);
}

export async function drainWorkerAction(input: unknown, key: string) {
  return act(drainWorker, input, key);
}
