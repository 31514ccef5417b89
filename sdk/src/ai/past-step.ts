import type { ModelMessage } from "ai";
import { refusal } from "../adapter/refusal.ts";
import { isSix } from "./release.ts";
import { type PastTurn, partsOf, responsesIn, type Step, UNSEEN_OUTPUT_BYTES } from "./transcript.ts";
import type { Fields } from "./values.ts";

/** The steps of a loop's earlier turns, as `stopWhen`, `prepareStep` and the callbacks expect them. */
export function pastSteps(loop: PastTurn[], contexts: Fields): Step[] {
  const responses: ModelMessage[] = [];
  return loop.map(({ messages, details, ...facts }, stepNumber) => {
    const start = messages.findIndex(({ role }) => role === "assistant");
    const own = start === -1 ? [] : messages.slice(start);
    responses.push(...responsesIn(messages));
    const content = details?.content.map(withOutput) ?? contentOf(own);
    // In AI SDK 6, a step has the messages of the steps before it too.
    const response = { ...details?.response, messages: isSix() ? [...responses] : own };
    const fields = { ...facts, ...details, ...contexts, stepNumber, content, request: {}, response };
    return Object.assign(new PastStep(), fields) as unknown as Step;
  });
}

/** The AI SDK does not export its own class. */
class PastStep {
  content: Fields[] = [];
  response = { messages: [] as ModelMessage[] };

  get text() {
    return textOf(this.#ofType("text"));
  }
  get reasoning() {
    if (isSix()) return this.#ofType("reasoning");
    return partsOf(this.response.messages).filter(({ type }) => type.startsWith("reasoning"));
  }
  get reasoningText() {
    return textOf(this.#ofType("reasoning")) || undefined;
  }
  get files() {
    return this.#ofType("file").map(({ file }) => file);
  }
  get sources() {
    return this.#ofType("source");
  }
  get toolCalls() {
    return this.#ofType("tool-call");
  }
  get staticToolCalls() {
    return this.toolCalls.filter(({ dynamic }) => dynamic !== true);
  }
  get dynamicToolCalls() {
    return this.toolCalls.filter(({ dynamic }) => dynamic === true);
  }
  get toolResults() {
    return this.#ofType("tool-result");
  }
  get staticToolResults() {
    return this.toolResults.filter(({ dynamic }) => dynamic !== true);
  }
  get dynamicToolResults() {
    return this.toolResults.filter(({ dynamic }) => dynamic === true);
  }

  #ofType(wanted: string): Fields[] {
    return this.content.filter(({ type }) => type === wanted);
  }
}

function textOf(parts: Fields[]): string {
  return parts.map(({ text }) => text).join("");
}

/** An output that was left out fails only the code that reads it. */
function withOutput(part: Fields): Fields {
  if (part.type !== "tool-result" || "output" in part) return part;
  return Object.defineProperty(part, "output", {
    get() {
      throw refusal(
        `The output of ${part.toolName} in an earlier step was not stored: beyond what the model saw, a run keeps ` +
          `${UNSEEN_OUTPUT_BYTES / 2 ** 20} MiB of its tools' outputs. Read the step's response.messages, or return less.`,
      );
    },
  });
}

/** For a turn that release 0.1.0 stored, which has only its messages. A tool's output is then what the model saw. */
function contentOf(messages: ModelMessage[]): object[] {
  const parts = partsOf(messages);
  const toolCalls = parts.filter((part) => part.type === "tool-call");
  return parts.map((part) => {
    if (part.type !== "tool-result") return part;
    const { input } = toolCalls.find(({ toolCallId }) => toolCallId === part.toolCallId) ?? {};
    const value = "value" in part.output ? part.output.value : undefined;
    const failed = part.output.type.startsWith("error");
    return failed ? { ...part, type: "tool-error", input, error: value } : { ...part, input, output: value };
  });
}
