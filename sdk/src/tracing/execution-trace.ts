import type { Attributes, Span, Tracer } from "@opentelemetry/api";
import { type Answer, type Assignment, type Item, type TokenUsage, validTraceContext } from "../protocol/index.ts";
import { isError, messageOf } from "../support/text.ts";
import { now } from "../support/time.ts";
import { contextOf, contextUnder, SPAN, spanIn } from "./context.ts";
import type { Context } from "./context-type.ts";
import {
  agentSpan,
  markFailed,
  operationSpan,
  runAttributes,
  type SpanDescription,
  type TracedOperation,
  usageAttributes,
} from "./conventions.ts";
import { OpenSpans } from "./open-spans.ts";
import { inertSpan, remoteSpan, traceContextOf } from "./propagation.ts";
import { activeContext, registeredTracer } from "./registry.ts";

/**
 * A span is exported only when it ends, and keeps only 128 events by default. So in a long execution the agent's span
 * is ended at these limits, and another takes its place.
 */
export const AGENT_SPAN_LIMIT = { ms: 5 * 60_000, checkpoints: 100 };

const EXECUTION = Symbol("execution");

type Send = (item: Item) => Promise<Answer>;

interface Host {
  outsideRuns(fn: () => void): void;
  report(error: Error): void;
}

export interface OperationSpan {
  /** For the operation's function to run in. */
  context: Context;
  end(end: { ok: boolean; thrown?: unknown }, usage?: TokenUsage): void;
}

/**
 * The spans of one execution. Sockets and timers keep their context, and so this object, for as long as they live. It
 * must therefore hold no reference to the execution, its assignment or its state.
 */
export class ExecutionTrace {
  /** For the agent's code to run in. Its span is whichever is the agent's at the time. */
  readonly context: Context;
  readonly #tracer: Tracer;
  readonly #agent: string;
  readonly #attributes: Attributes;
  readonly #host: Host;
  readonly #open = new OpenSpans();
  /** The parent of the agent's spans. For a run that was in no trace, that is the first of them. */
  readonly #parent: Context;
  readonly #beganTrace: boolean;
  #span: Span;
  #spanBeganAt = now();
  #checkpoints = 0;
  #ended = false;

  /** Gives `undefined` unless the application has registered a provider. */
  static begin(assignment: Assignment, host: Host): ExecutionTrace | undefined {
    const tracer = registeredTracer();
    return tracer && new ExecutionTrace(tracer, assignment, host);
  }

  private constructor(tracer: Tracer, assignment: Assignment, host: Host) {
    this.#tracer = tracer;
    this.#agent = assignment.agent;
    this.#attributes = runAttributes(assignment);
    this.#host = host;
    const trace = validTraceContext(assignment.trace);
    const caller = trace && remoteSpan(trace);
    this.#span = this.#start(agentSpan(this.#agent), contextUnder(caller));
    this.#parent = contextUnder(caller ?? this.#span);
    this.#beganTrace = !caller;
    this.context = this.#agentContext();
    if ("state" in assignment.from) this.#span.addEvent("gen_ai.agent.resumed", { "pausepoint.step": assignment.step });
  }

  /** The context of the code that is asking for an operation. One that has strayed in from another run is not used. */
  here(): Context {
    const active = activeContext();
    return active?.getValue(EXECUTION) === this ? active : this.context;
  }

  /** Starts the span of an operation's function. Once `signal` has fired, the operation's failure is not an error. */
  operation(operation: TracedOperation, askedIn: Context | undefined, signal?: AbortSignal): OperationSpan {
    this.#renewIfDue();
    const parent = askedIn ?? this.context;
    const span = this.#start(operationSpan(operation), parent);
    const context = parent.setValue(SPAN, span);
    const aborted = () => this.#end(span.setAttribute("pausepoint.aborted", true));
    // An aborted call is over at once. An effect is waited for even then.
    if (operation.kind === "call") signal?.addEventListener("abort", aborted);
    return {
      context,
      end: (end, usage) => {
        if (!span.isRecording()) return;
        if (!end.ok && signal?.aborted) return aborted();
        if (!end.ok) markFailed(span, isError(end.thrown) ? String(end.thrown.name) : "_OTHER");
        if (usage) span.setAttributes(usageAttributes(usage));
        this.#end(span);
      },
    };
  }

  /** Sends an item. It tells the server of a trace that began here, and notes a checkpoint once that is stored. */
  async send(item: Item, send: Send): Promise<Answer> {
    const carriesTrace = item.type === "checkpoint" || item.type === "step_failed" || item.type === "stopped";
    const answer = await send(
      this.#beganTrace && carriesTrace ? { ...item, trace: traceContextOf(this.#parent) } : item,
    );
    if (item.type === "checkpoint" && answer.type === "ok" && !this.#ended) {
      this.#span.addEvent("gen_ai.agent.checkpointed", { "pausepoint.checkpoint.cause": item.cause });
      this.#checkpoints++;
      this.#renewIfDue();
    }
    return answer;
  }

  /** Ends every span, given the execution's last item and the answer to it. Without them, the run was lost. */
  end(last?: Item, answer?: Answer): void {
    if (this.#ended) return;
    this.#ended = true;
    const ending = endingOf(last, answer);
    if (ending === "pause") this.#span.addEvent("gen_ai.agent.paused");
    if (last?.type === "step_failed") markFailed(this.#span, last.error.name);
    if (last?.type === "blocked") markFailed(this.#span, last.code);
    const open = this.#open.take();
    // What a completed run has left open is work in the background, which will end by itself.
    if (ending !== "done") for (const span of open) this.#end(span.setAttribute("pausepoint.cut_short", true));
    this.#end(this.#span.setAttribute("pausepoint.ending", ending));
  }

  /** This is a method so that its closures do not share the constructor's, where the assignment is. */
  #agentContext(): Context {
    return contextOf(
      (key) => (key === SPAN ? this.#span : key === EXECUTION ? this : undefined),
      (key, value) => key === SPAN && this.#noteActivated(value as Span | undefined),
    );
  }

  /**
   * A step that is cut short never goes on to end the spans that it has open. They would not be exported, and their
   * children would have no parent, so they are ended with the execution.
   */
  #noteActivated(span: Span | undefined): void {
    if (this.#ended || !span || span === this.#span) return;
    if (span.spanContext().traceId === this.#span.spanContext().traceId) this.#open.add(span);
  }

  #renewIfDue(): void {
    const isDue = this.#checkpoints >= AGENT_SPAN_LIMIT.checkpoints || now() - this.#spanBeganAt >= AGENT_SPAN_LIMIT.ms;
    if (!isDue || this.#ended) return;
    this.#end(this.#span.setAttribute("pausepoint.ending", "continued"));
    this.#span = this.#start(agentSpan(this.#agent), this.#parent);
    this.#spanBeganAt = now();
    this.#checkpoints = 0;
  }

  #start({ name, kind, attributes }: SpanDescription, parent: Context): Span {
    const options = { kind, attributes: { ...this.#attributes, ...attributes } };
    const span = this.#guarded(() => this.#tracer.startSpan(name, options, parent));
    return span ?? inertSpan(spanIn(parent)?.spanContext());
  }

  /** Ending a span can start an export, which must not be taken for a write by the run. */
  #end(span: Span): void {
    this.#host.outsideRuns(() => this.#guarded(() => span.end()));
  }

  /** The application's sampler or span processor may throw, and that must not cost a run the record of an effect. */
  #guarded<Value>(fn: () => Value): Value | undefined {
    try {
      return fn();
    } catch (cause) {
      this.#host.report(new Error(`OpenTelemetry threw, so a span is lost: ${messageOf(cause)}`, { cause }));
      return undefined;
    }
  }
}

function endingOf(last: Item | undefined, answer: Answer | undefined): string {
  if (answer?.type === "revoked") return answer.reason;
  if (!last || answer?.type === "refused") return "lost";
  return last.type === "stopped" ? last.cause : last.type;
}
