"use server";

import { act } from "@/lib/actions/shared/act";
import { amendHold } from "@/lib/services/engine/holds/amend";
import { placeHold } from "@/lib/services/engine/holds/place";
import { releaseHold } from "@/lib/services/engine/holds/release";

export async function placeHoldAction(input: unknown, key: string) {
  return act(placeHold, input, key);
}

export async function amendHoldAction(input: unknown, key: string) {
  return act(amendHold, input, key);
}

export async function releaseHoldAction(input: unknown, key: string) {
  return act(releaseHold, input, key);
}
