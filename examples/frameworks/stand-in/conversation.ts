/** What the stand-in model sees and says, whichever provider's API carries it. */

export type TranscriptPart =
  | { type: "system" | "user" | "assistant"; text: string }
  | { type: "call"; id: string; tool: string; input: unknown }
  | { type: "result"; id: string; text: string };

export interface Reply {
  text?: string;
  calls?: { tool: string; input: object }[];
}

/** A reply whose calls have ids, and whose tokens have been counted. */
export interface SentReply {
  id: string;
  model: string;
  text: string;
  calls: { id: string; name: string; arguments: string }[];
  inputTokens: number;
  outputTokens: number;
}

export interface Api {
  read(request: never): TranscriptPart[];
  whole(reply: SentReply): object;
  events(reply: SentReply): object[];
}

export class BadRequest extends Error {}

export type Content = string | { text?: string }[] | null | undefined;

export function textOf(content: Content): string {
  return Array.isArray(content) ? content.map(({ text }) => text ?? "").join("") : (content ?? "");
}

export function piecesOf(text: string): string[] {
  return text.match(/.{1,8}/gsu) ?? [];
}

/** As a provider does: each tool call has exactly one result, before anybody says anything more. */
export function checkAnswered(transcript: TranscriptPart[]): void {
  const open = new Set<string>();
  for (const part of transcript) {
    if (part.type === "call") open.add(part.id);
    else if (part.type !== "result" && open.size > 0) break;
    else if (part.type === "result" && !open.delete(part.id)) throw new BadRequest(`No tool call ${part.id} is open`);
  }
  if (open.size > 0) throw new BadRequest(`No tool output found for ${[...open].join(", ")}`);
}

/** How many times the model has replied with tool calls. */
export function roundsIn(transcript: TranscriptPart[]): number {
  return transcript.filter(({ type }, index) => type === "call" && transcript[index - 1]?.type !== "call").length;
}
