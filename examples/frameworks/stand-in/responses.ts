import {
  type Api,
  BadRequest,
  type Content,
  piecesOf,
  type SentReply,
  type TranscriptPart,
  textOf,
} from "./conversation.ts";

type Item = { id?: string } & (
  | { type?: "message"; role: "system" | "developer" | "user" | "assistant"; content: Content }
  | { type: "function_call"; call_id: string; name: string; arguments: string }
  | { type: "function_call_output"; call_id: string; output: Content }
  | { type: "item_reference" }
);

/** It remembers what it has said, because a client may send back only an item's id. */
export function createResponses(): Api {
  const stored = new Map<string | undefined, Item>();

  function partOf(item: Item): TranscriptPart {
    switch (item.type) {
      case "item_reference": {
        const known = stored.get(item.id);
        if (!known) throw new BadRequest(`Item ${item.id} was not found`);
        return partOf(known);
      }
      case "function_call":
        return { type: "call", id: item.call_id, tool: item.name, input: JSON.parse(item.arguments) };
      case "function_call_output":
        return { type: "result", id: item.call_id, text: textOf(item.output) };
      default:
        return { type: item.role === "developer" ? "system" : item.role, text: textOf(item.content) };
    }
  }

  function whole({ id, model, text, calls, inputTokens, outputTokens }: SentReply) {
    const content = [{ type: "output_text", text, annotations: [] }];
    const output = [
      ...(text ? [{ type: "message", id: `msg_${id}`, role: "assistant", content } as const] : []),
      ...calls.map((call) => ({ ...call, type: "function_call", id: `fc_${call.id}`, call_id: call.id }) as const),
    ].map((item) => ({ ...item, status: "completed" }));
    for (const item of output) stored.set(item.id, item);
    const usage = { input_tokens: inputTokens, output_tokens: outputTokens, total_tokens: inputTokens + outputTokens };
    return { id: `resp_${id}`, object: "response", created_at: 1, status: "completed", model, output, usage };
  }

  function events(reply: SentReply) {
    const response = whole(reply);
    const items = response.output.flatMap((item, output_index) => {
      const [kind, text, empty] =
        item.type === "message"
          ? ["output_text", reply.text, { content: [] }]
          : ["function_call_arguments", item.arguments, { arguments: "" }];
      const where = { item_id: item.id, output_index, content_index: 0 };
      return [
        { type: "response.output_item.added", output_index, item: { ...item, ...empty, status: "in_progress" } },
        ...piecesOf(text).map((delta) => ({ type: `response.${kind}.delta`, ...where, delta })),
        { type: "response.output_item.done", output_index, item },
      ];
    });
    const begun = { ...response, status: "in_progress", output: [], usage: null };
    return [{ type: "response.created", response: begun }, ...items, { type: "response.completed", response }];
  }

  return {
    read({ instructions, input }: { instructions?: string; input: string | Item[] }) {
      const items: Item[] = typeof input === "string" ? [{ role: "user", content: input }] : input;
      return [...(instructions ? [{ type: "system", text: instructions } as const] : []), ...items.map(partOf)];
    },
    whole,
    events,
  };
}
