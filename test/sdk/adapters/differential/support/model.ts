/** The stand-in model behind a `fetch` function, so that real provider clients reach it without a socket. */
import { chatCompletions } from "@/examples/frameworks/stand-in/chat-completions";
import { checkAnswered, type Reply, roundsIn, type TranscriptPart } from "@/examples/frameworks/stand-in/conversation";
import { createResponses } from "@/examples/frameworks/stand-in/responses";

export interface Heard {
  /** The request as the client sent it. */
  body: Record<string, unknown>;
  transcript: TranscriptPart[];
  system: string | undefined;
  /** The first thing that the user said. */
  prompt: string | undefined;
  /** The text of each tool result. */
  results: string[];
  /** How many times the model has replied with tool calls. */
  round: number;
}

/** `items` are items of the Responses API that go before the rest, such as the calls of tools that the provider ran. */
export type ScriptedReply = (Reply & { items?: object[] }) | Response;

/** A list has a reply for each round. After its end, the model says what its tools told it. */
export type Script = ScriptedReply[] | ((heard: Heard) => ScriptedReply | undefined);

const KNOWN_ITEMS = [undefined, "message", "function_call", "function_call_output", "item_reference"];

/** Like a real model, this one never repeats an id. The part of an id that makes it new is left out of comparisons. */
export const withoutSerials = (text: string) => text.replace(/_serial\d+/g, "");

/** `onMcpCall` hears of each call that the provider makes to an MCP server. */
export function scriptedModel(script: Script, onMcpCall: (what: string) => void) {
  const responses = createResponses();
  const providersItems = new Set<string>();
  let serial = 0;

  function hear(body): Heard {
    const isKnown = ({ type, id }) => KNOWN_ITEMS.includes(type) && !providersItems.has(id);
    const transcript = body.messages
      ? chatCompletions.read(body as never)
      : responses.read({
          ...body,
          input: Array.isArray(body.input) ? body.input.filter(isKnown) : body.input,
        } as never);
    checkAnswered(transcript);
    const texts = (wanted) => transcript.filter(({ type }) => type === wanted).map(({ text }) => text);
    const [[system], [prompt], results] = ["system", "user", "result"].map(texts);
    return { body, transcript, system, prompt, results, round: roundsIn(transcript) };
  }

  return function respond(body): Response {
    const heard = hear(body);
    const scripted = Array.isArray(script) ? script[heard.round] : script(heard);
    if (scripted instanceof Response) return scripted;
    const { text = "", calls = [], items = [] } = scripted ?? { text: `Heard: ${heard.results.join(", ")}` };
    const id = `${heard.round}_serial${++serial}`;
    const reply = {
      id,
      model: body.model,
      text,
      // An id says what is called, so that a question about a call can be told from one about another.
      calls: calls.map(({ tool, input }, index) => ({
        id: `call_${tool}_${input.item ?? ""}_${index}_${id}`,
        name: tool,
        arguments: JSON.stringify(input),
      })),
      inputTokens: 10,
      outputTokens: 5,
    };
    for (const item of items) providersItems.add(item.id);
    for (const { type, server_label, name } of items) if (type === "mcp_call") onMcpCall(`${server_label} ${name}`);
    const api = body.messages ? chatCompletions : responses;
    if (!body.stream) return Response.json(withItems(api.whole(reply), items));
    const events = api.events(reply).flatMap((event) => eventsWithItems(event, items));
    const stream = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
    return new Response(stream, { headers: { "content-type": "text/event-stream" } });
  };
}

const withItems = (response, items) =>
  items.length > 0 ? { ...response, output: [...items, ...response.output] } : response;

function eventsWithItems(event, items) {
  if (event.type === "response.completed") return { ...event, response: withItems(event.response, items) };
  if ("output_index" in event) return { ...event, output_index: event.output_index + items.length };
  if (event.type !== "response.created") return event;
  const eventsOf = (item, output_index) =>
    ["added", "done"].map((stage) => ({ type: `response.output_item.${stage}`, output_index, item }));
  return [event, ...items.flatMap(eventsOf)];
}

/** `calls("pay a", "look b")` is a reply that calls two tools at once, each with `{ item }`. */
export function calls(...whats: string[]): Reply {
  return { calls: whats.map((what) => what.split(" ")).map(([tool, item]) => ({ tool, input: { item } })) };
}
