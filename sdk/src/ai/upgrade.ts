/** A run may be paused under AI SDK 6, and resumed under 7. These convert the two things that 7 no longer reads. */
import type { ModelMessage } from "ai";
import { isSix } from "./release.ts";
import { isFields } from "./values.ts";

/** For the parts of a journalled reply, where a file's data used to stand bare. */
export function upgradeReply<Part extends { type: string }>(parts: Part[]): Part[] {
  if (isSix()) return parts;
  return parts.map((part) =>
    part.type === "file" && "data" in part && !isFields(part.data)
      ? { ...part, data: { type: "data", data: part.data } }
      : part,
  );
}

/** Changes the `media` parts of tools' results in place. */
export function upgradeMessages(messages: ModelMessage[]): void {
  if (isSix()) return;
  for (const part of messages.flatMap((message) => (message.role === "tool" ? message.content : []))) {
    if (part.type !== "tool-result" || part.output.type !== "content") continue;
    for (const item of part.output.value) {
      if (item.type === "media") Object.assign(item, { type: "file", data: { type: "data", data: item.data } });
    }
  }
}
