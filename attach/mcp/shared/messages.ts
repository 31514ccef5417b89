/** What the gateway reads in a JSON-RPC message, and the few that it writes itself. */
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type JSONRPCErrorResponse,
  type JSONRPCMessage,
  type JSONRPCNotification,
  type JSONRPCRequest,
  type JSONRPCResultResponse,
  PROTOCOL_VERSION_META_KEY,
} from "@modelcontextprotocol/server";

/** A response without its id, which differs on the gateway's two sides. */
export type Answer = Pick<JSONRPCResultResponse, "result"> | Pick<JSONRPCErrorResponse, "error">;
export type Question = Pick<JSONRPCRequest, "method" | "params">;
/** What a server sends of its own accord. */
export type ServerMessage = JSONRPCRequest | JSONRPCNotification;

export const CANCELLED = "notifications/cancelled";
export const PROGRESS = "notifications/progress";

export function isRequest(message: JSONRPCMessage): message is JSONRPCRequest {
  return "method" in message && "id" in message;
}

/** The fields of a value that should be an object. Anything else has none. */
export function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}

/** From revision 2026-07-28 on there is no handshake, and each request names its revision. */
export function revisionOf({ params }: Question): string | undefined {
  const revision = params?._meta?.[PROTOCOL_VERSION_META_KEY];
  return typeof revision === "string" ? revision : undefined;
}

/** A request of the gateway's own, made in the name of the client that sent `model`. */
export function questionLike(model: Question, method: string, params: object): Question {
  if (revisionOf(model) === undefined) return { method, params: { ...params } };
  const keys = [PROTOCOL_VERSION_META_KEY, CLIENT_INFO_META_KEY, CLIENT_CAPABILITIES_META_KEY];
  const _meta = Object.fromEntries(keys.map((key) => [key, model.params?._meta?.[key]]));
  return { method, params: { ...params, _meta } };
}

export function withMeta<Part extends { _meta?: object }>(part: Part | undefined, meta: object): Part {
  return { ...part, _meta: { ...part?._meta, ...meta } } as Part;
}

export function errorAnswer(code: number, message: string): Pick<JSONRPCErrorResponse, "error"> {
  return { error: { code, message } };
}

export function textAnswer(call: Question, text: string, { isError }: { isError: boolean }): Answer {
  const resultType = revisionOf(call) === undefined ? {} : { resultType: "complete" };
  return { result: { content: [{ type: "text", text }], isError, ...resultType } };
}

const SERVER_ERROR = -32_000;

/** A tool's error, which a client shows to its model. A client that asked for a task takes only a task or an error. */
export function toolError(call: Question, text: string): Answer {
  return call.params?.task ? errorAnswer(SERVER_ERROR, text) : textAnswer(call, text, { isError: true });
}
