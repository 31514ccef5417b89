/** Names and attributes of spans, after OpenTelemetry's conventions for generative AI. None holds a payload. */
import type { Attributes, Span, SpanKind, SpanStatusCode } from "@opentelemetry/api";
import type { Assignment, TokenUsage } from "../protocol/index.ts";

const INTERNAL: SpanKind.INTERNAL = 0;
const CLIENT: SpanKind.CLIENT = 2;
const ERROR: SpanStatusCode.ERROR = 2;

export interface SpanDescription {
  name: string;
  kind: SpanKind;
  attributes: Attributes;
}

export interface TracedOperation {
  kind: "call" | "effect" | "lease" | "release" | "reconcile";
  key: string;
  label?: string | undefined;
  model?: string | undefined;
}

/** What every span of an execution has. */
export function runAttributes({ runId, epoch, agent, conversation, isDrill }: Assignment): Attributes {
  return {
    "gen_ai.agent.name": agent,
    "pausepoint.run.id": runId,
    "pausepoint.run.epoch": epoch,
    ...(conversation !== undefined && { "gen_ai.conversation.id": conversation }),
    ...(isDrill && { "pausepoint.run.is_drill": true }),
  };
}

export function agentSpan(agent: string): SpanDescription {
  return { name: `invoke_agent ${agent}`, kind: INTERNAL, attributes: { "gen_ai.operation.name": "invoke_agent" } };
}

/** A key is used only where there is no label, because that of a function agent holds a hash of the arguments. */
export function operationSpan({ kind, key, label: name = key, model }: TracedOperation): SpanDescription {
  const own = { "pausepoint.operation.kind": kind };
  if (typeof model === "string") {
    const attributes = { ...own, "gen_ai.operation.name": "chat", "gen_ai.request.model": model || undefined };
    return { name: `chat ${model}`.trimEnd(), kind: CLIENT, attributes };
  }
  if (kind === "reconcile") return { name: `reconcile ${name}`, kind: INTERNAL, attributes: own };
  if (kind === "lease" || kind === "release") return { name, kind: INTERNAL, attributes: own };
  const attributes = { ...own, "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name };
  return { name: `execute_tool ${name}`, kind: INTERNAL, attributes };
}

export function usageAttributes({ inputTokens, outputTokens }: TokenUsage): Attributes {
  return { "gen_ai.usage.input_tokens": inputTokens, "gen_ai.usage.output_tokens": outputTokens };
}

/** An error's message and stack are left out, because they often quote arguments. */
export function markFailed(span: Span, errorType: string): void {
  span.setStatus({ code: ERROR });
  span.setAttribute("error.type", errorType);
}
