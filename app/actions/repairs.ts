"use server";

import { act } from "@/app/_server/act";
import { rejectEffect } from "@/lib/services/effects/reject";
import { resolveEffect } from "@/lib/services/effects/resolve";
import { sendMessage } from "@/lib/services/messages/send";
import { acceptRestore } from "@/lib/services/restore/accept";
import { advanceRun } from "@/lib/services/runs/advance";
import { retryRun } from "@/lib/services/runs/retry";
import { rewindRun } from "@/lib/services/runs/rewind";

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
