import { z } from "zod";
import { abridge } from "@/lib/domain/values/abridge";
import { withTag } from "@/lib/domain/values/shown";
import type { Json } from "@/sdk/src/protocol";

/** `?abridged=true` cuts large values down to what a person can look at. */
export const abridgedFlag = z.stringbool().default(false);

/** Takes what `showPayloads` gave, where a stored `undefined` has lost its tag. */
export function presented(shown: unknown, abridged: boolean): Json {
  const json = shown === undefined ? withTag("undefined", null) : (shown as Json);
  return abridged ? abridge(json) : json;
}
