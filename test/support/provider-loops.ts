/** A tool loop as it is usually written with each provider's own client. None of them knows of Pausepoint. */
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";

const model = "stand-in";
const schema = { type: "object" };

/** Each `ask` gives one reply. Where the format allows, it starts a tool as soon as that call has streamed in. */
const formats = {
  anthropic({ origin, apiKey, fetch, ...options }) {
    const client = new Anthropic({ baseURL: origin, apiKey, fetch, ...options });
    return {
      user: (content) => ({ role: "user", content }),
      async ask(messages, { stream, signal, onText, onCall }) {
        const request = { model, max_tokens: 100, messages, tools: [{ name: "refund", input_schema: schema }] };
        const onBlock = (block) => block.type === "tool_use" && onCall(block.id, block.input);
        const { content } = await (stream
          ? client.messages.stream(request, { signal }).on("text", onText).on("contentBlock", onBlock).finalMessage()
          : client.messages.create(request, { signal }));
        for (const block of stream ? [] : content) block.type === "text" ? onText(block.text) : onBlock(block);
        return [{ role: "assistant", content }];
      },
      results: (results) => [
        { role: "user", content: results.map(([id, content]) => ({ type: "tool_result", tool_use_id: id, content })) },
      ],
    };
  },

  "chat completions"({ origin, apiKey, fetch, ...options }) {
    const client = new OpenAI({ baseURL: `${origin}/v1`, apiKey, fetch, ...options });
    return {
      user: (content) => ({ role: "user", content }),
      async ask(messages, { stream, signal, onText, onCall }) {
        const request = { model, messages, tools: [{ type: "function", function: { name: "refund" } }] };
        const { choices } = await (stream
          ? client.chat.completions.stream(request, { signal }).on("content", onText).finalChatCompletion()
          : client.chat.completions.create(request, { signal }));
        const [{ message }] = choices;
        if (!stream) onText(message.content);
        for (const call of message.tool_calls ?? []) onCall(call.id, JSON.parse(call.function.arguments));
        return [message];
      },
      results: (results) => results.map(([id, content]) => ({ role: "tool", tool_call_id: id, content })),
    };
  },

  responses({ origin, apiKey, fetch, ...options }) {
    const client = new OpenAI({ baseURL: `${origin}/v1`, apiKey, fetch, ...options });
    return {
      user: (content) => ({ role: "user", content }),
      async ask(input, { stream, signal, onText, onCall }) {
        const tools = [{ type: "function", name: "refund", parameters: schema }];
        const reply = await client.responses.create({ model, input, tools, stream }, { signal });
        const items = [];
        const onItem = (item) => {
          items.push(item);
          if (item.type === "function_call") onCall(item.call_id, JSON.parse(item.arguments));
        };
        for await (const event of stream ? reply : []) {
          if (event.type === "response.output_text.delta") onText(event.delta);
          if (event.type === "response.output_item.done") onItem(event.item);
        }
        if (!stream) onText(reply.output_text);
        for (const item of stream ? [] : reply.output) onItem(item);
        return items;
      },
      results: (results) => results.map(([id, output]) => ({ type: "function_call_output", call_id: id, output })),
    };
  },

  gemini({ origin, apiKey, fetch, maxRetries, timeout }) {
    const retryOptions = maxRetries && { attempts: maxRetries + 1, initialDelay: 0.001 };
    const httpOptions = { baseUrl: origin, fetch, timeout, retryOptions };
    const { models } = new GoogleGenAI({ vertexai: false, apiKey, httpOptions });
    return {
      user: (text) => ({ role: "user", parts: [{ text }] }),
      async ask(contents, { stream, signal, onText, onCall }) {
        const config = { abortSignal: signal, tools: [{ functionDeclarations: [{ name: "refund" }] }] };
        const request = { model, contents, config };
        const chunks = stream ? await models.generateContentStream(request) : [await models.generateContent(request)];
        const parts = [];
        for await (const { candidates } of chunks) {
          for (const part of candidates[0].content.parts ?? []) {
            parts.push(part);
            if (part.functionCall) onCall(part.functionCall.id, part.functionCall.args);
            else onText(part.text);
          }
        }
        return [{ role: "model", parts }];
      },
      results: (results) => [
        {
          role: "user",
          parts: results.map(([id, output]) => ({ functionResponse: { id, name: "refund", response: { output } } })),
        },
      ],
    };
  },
};

export const formatNames = Object.keys(formats);

/** Gives all that the model said. `client` has `origin`, `apiKey` and `fetch`, and may have `maxRetries` and `timeout`. */
export async function toolLoop(format, client, { question = "Refund", stream, signal, refund, onText = (_) => {} }) {
  const { user, ask, results } = formats[format](client);
  const history = [user(question)];
  let said = "";
  for (;;) {
    const calls = [];
    const reply = await ask(history, {
      stream,
      signal,
      onText(text) {
        said += text;
        onText(text);
      },
      onCall: (id, input) => calls.push(refund(input).then((result) => [id, result])),
    });
    if (calls.length === 0) return said;
    history.push(...reply, ...results(await Promise.all(calls)));
  }
}
