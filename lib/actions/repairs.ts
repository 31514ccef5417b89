"use server";

import { act } from "@/lib/actions/shared/act";
import { rejectEffect, resolveEffect } from "@/lib/services/engine/effects/decide";
import { sendMessage } from "@/lib/services/engine/messages/send";
import { acceptRestore } from "@/lib/services/engine/runs/accept-restore";
import { advanceRun } from "@/lib/services/engine/runs/advance";
import { retryRun } from "@/lib/services/engine/runs/retry";
import { rewindRun } from "@/lib/services/engine/runs/rewind";

export async function retryRunAction(input: unknown, key: string) {
  return act(retryRun, input, key);
}

export async function advanceRunAction(input: unknown, key: string) {
  return act(advanceRun, input, key);
}

export async function rewindRunAction(input: unknown, key: string) {
  return act(rewindRun, input, key);
}

export async function resolveEffectAction(input: unknown, key: string) {
  return act(resolveEffect, input, key);
}

export async function rejectEffectAction(input: unknown, key: string) {
  return act(rejectEffect, input, key);
}

export async function sendMessageAction(input: unknown, key: string) {
  return act(sendMessage, input, key);
}

export async function acceptRestoreAction(input: unknown, key: string) {
  return act(acceptRestore, input, key);
}
