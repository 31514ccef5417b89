"use server";

import { act } from "@/app/_server/act";
import { configureAgent } from "@/lib/services/agents/configure";
import { configureFleet } from "@/lib/services/fleet/configure";
import { drainWorker } from "@/lib/services/workers/drain";

export async function configureAgentAction(input: unknown, key: string) {
  return act(configureAgent, input, key);
}

export async function configureFleetAction(input: unknown, key: string) {
  return act(configureFleet, input, key);
}

export async function drainWorkerAction(input: unknown, key: string) {
  return act(drainWorker, input, key);
}
