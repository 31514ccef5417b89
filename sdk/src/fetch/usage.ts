import { createParser } from "eventsource-parser";
import type { TokenUsage } from "../protocol/index.ts";

/**
 * The counts that add up to each total, by their names in the Anthropic, OpenAI and Gemini formats. OpenAI's totals
 * already include cached and reasoning tokens. Anthropic counts cached tokens apart, and Gemini does so for thoughts
 * and for the results of its own tools.
 */
const INPUT = [
  "input_tokens",
  "cache_creation_input_tokens",
  "cache_read_input_tokens",
  "promptTokenCount",
  "toolUsePromptTokenCount",
];
const OUTPUT = ["output_tokens", "candidatesTokenCount", "thoughtsTokenCount"];

type Counts = Record<string, unknown>;

interface Message {
  usage?: Counts;
  usageMetadata?: Counts;
  /** Anthropic's `message_start`. */
  message?: Message;
  /** The last event of OpenAI's Responses API. */
  response?: Message;
}

/** Reads a model's token counts from the body of its response, as that arrives. */
export class UsageReader {
  readonly #counts = new Map<string, number>();
  readonly #decoder = new TextDecoder();
  readonly #events = createParser({ onEvent: ({ data }) => this.#read(data) });
  readonly #contentType: string;
  #json = "";

  constructor(contentType: string) {
    this.#contentType = contentType;
  }

  add(piece: Uint8Array): void {
    const text = () => this.#decoder.decode(piece, { stream: true });
    if (this.#contentType.includes("text/event-stream")) this.#events.feed(text());
    else if (this.#contentType.includes("json")) this.#json += text();
  }

  finish(): TokenUsage | undefined {
    this.#read(this.#json);
    // Some servers of the chat completions format give both sets of names, which must not be added together.
    const inputTokens = this.#counts.get("prompt_tokens") ?? this.#sum(INPUT);
    const outputTokens = this.#counts.get("completion_tokens") ?? this.#sum(OUTPUT);
    return inputTokens === undefined && outputTokens === undefined ? undefined : { inputTokens, outputTokens };
  }

  /** A stream's counts are running totals, so a later one replaces an earlier one. */
  #read(json: string): void {
    if (!json.includes('"usage')) return;
    for (const message of messagesIn(json)) {
      const counts = message?.usage ?? message?.usageMetadata ?? (message?.message ?? message?.response)?.usage;
      for (const [name, count] of Object.entries(counts ?? {})) {
        if (typeof count === "number") this.#counts.set(name, count);
      }
    }
  }

  #sum(names: string[]): number | undefined {
    const counts = names.flatMap((name) => this.#counts.get(name) ?? []);
    return counts.length > 0 ? counts.reduce((sum, count) => sum + count) : undefined;
  }
}

/** Gemini streams a JSON array unless it is asked for events. */
function messagesIn(json: string): (Message | null)[] {
  try {
    return [JSON.parse(json)].flat();
  } catch {
    return [];
  }
}
