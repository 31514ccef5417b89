/** A hook keeps no state, so an effect's key holds all that a later event needs to find it: THREAD/CALL/DIGEST. */
import { createHash } from "node:crypto";
import type { Ending, ToolCall } from "@/attach/hooks/programs/program";

export const digestOf = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 16);

const partOf = (id: string): string => (/^[\w:.-]{1,80}$/.test(id) ? id : digestOf(id));

/** Some models' providers give every call the same id, so the digest tells their calls apart. */
export function keyOf({ thread, id, tool, input }: ToolCall, attempt: number): string {
  return `${partOf(thread)}/${partOf(id)}/${digestOf(JSON.stringify([tool, input, attempt]))}`;
}

export function isAbout(ending: Ending, key: string): boolean {
  const [thread, id = ""] = key.split("/");
  if (ending.of === "call") return id === partOf(ending.id);
  if (ending.of === "parts") return id.startsWith(`${ending.id}:`);
  return ending.of === "session" || thread === partOf(ending.thread);
}
