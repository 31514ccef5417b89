import { AIMessage, BaseMessage, ToolMessage } from "@langchain/core/messages";
import type { BaseChannel } from "@langchain/langgraph";
import { GraphStep } from "./graph-step.ts";

export type Channels = Record<string, BaseChannel>;

const watched = new WeakSet<BaseChannel>();

export function channelsOfKind(channels: Channels, ...kinds: string[]): string[] {
  return Object.keys(channels).filter((name) => kinds.includes(channels[name]?.lc_graph_name ?? ""));
}

/** An UntrackedValue is in no checkpoint, so a step must not end while one is set. This lets the step see them. */
export function watchUntracked(channels: Channels): void {
  // createAgent's `jumpTo` is used within the superstep that sets it.
  for (const name of channelsOfKind(channels, "UntrackedValue").filter((name) => name !== "jumpTo")) {
    const channel = channels[name] as BaseChannel;
    if (watched.has(channel)) continue;
    watched.add(channel);
    const create = channel.fromCheckpoint.bind(channel);
    channel.fromCheckpoint = (checkpoint) => {
      const created = create(checkpoint);
      GraphStep.current?.untrackedChannels.push(created);
      return created;
    };
  }
}

export function holdsUntracked({ untrackedChannels }: GraphStep): boolean {
  return untrackedChannels.some((channel) => channel.isAvailable() && channel.get() !== undefined);
}

/** Whether the model is the next to speak: it has not spoken last, and its tool calls have all been answered. */
export function isModelsTurn(messages: unknown): boolean {
  if (!Array.isArray(messages) || !messages.every(BaseMessage.isInstance)) return false;
  const at = messages.findLastIndex(AIMessage.isInstance);
  const since = messages.slice(at + 1);
  const answered = new Set(since.filter(ToolMessage.isInstance).map((message) => message.tool_call_id));
  const calls = (messages[at] as AIMessage | undefined)?.tool_calls ?? [];
  return since.length > 0 && calls.every(({ id }) => answered.has(id ?? ""));
}
