"use server";

import { act } from "@/app/_server/act";
import { amendHold } from "@/lib/services/holds/amend";
import { placeHold } from "@/lib/services/holds/place";
import { releaseHold } from "@/lib/services/holds/release";

export async function placeHoldAction(input: unknown, key: string) {
  return act(placeHold, input, key);
}

export async function amendHoldAction(input: unknown, key: string) {
  return act(amendHold, input, key);
}

export async function releaseHoldAction(input: unknown, key: string) {
  return act(releaseHold, input, key);
}
