import type { Json } from "@/sdk/src/protocol";

/** JSON that a person has typed, or what is wrong with it. */
export function readTypedJson(text: string): { value: Json } | { problem: string } {
  try {
    return { value: JSON.parse(text) };
  } catch {
    return { problem: 'This is not JSON. Text needs quotes, as in "done" or { "id": "re_1" }.' };
  }
}
