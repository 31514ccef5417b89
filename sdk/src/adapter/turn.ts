import { AsyncLocalStorage } from "node:async_hooks";
import type { CallOptions, Context } from "../agent/context.ts";
import { currentScope, inScope } from "../execution/scope.ts";
import { limits } from "../protocol/index.ts";
import { isError, isStorable } from "../support/text.ts";
import { carriedResult, errorCarrying, type HiddenFailure } from "./hidden-failure.ts";
import { type Decision, decisionOf, type OperatorMessage, takeMessages } from "./inbox.ts";
import { ModelRequest } from "./model-request.ts";
import type { ToolOptions, ToolPolicy } from "./options.ts";
import { detailsOf, digest, storable } from "./storable.ts";
import { toolCalls } from "./tool-call.ts";

export interface ToolRequest {
  name: string;
  /**
   * Distinguishes this call from others of the same tool, and is the same on a replay. Usually it is the model's id for
   * the call.
   */
  id: string;
  input: unknown;
  /** An MCP tool's annotations. */
  hints?: unknown;
  /** Asked once the tool has returned: the error that the framework turned into its result, if it did. */
  hiddenFailure?(): HiddenFailure | undefined;
}

type Work<Result> = (signal: AbortSignal) => Result | PromiseLike<Result>;

/** What every adapter does with a step's ctx: it turns model requests and tool calls into operations. */
export class Turn {
  readonly ctx: Context;
  readonly policy: Required<ToolPolicy>;
  readonly #uses = new Map<string, number>();
  #unanswered: ModelRequest<unknown> | undefined;
  #asking: Promise<unknown> = Promise.resolve();

  constructor(ctx: Context, policy: Required<ToolPolicy>) {
    this.ctx = ctx;
    this.policy = policy;
  }

  messages(): Promise<OperatorMessage[]> {
    return takeMessages(this.ctx);
  }

  /** For a framework that makes one model request at a time, and may attempt it again. */
  async model<Reply>(ask: Work<Reply>, options: CallOptions<Reply>): Promise<Reply> {
    this.#unanswered ??= new ModelRequest<unknown>(this.ctx, this.#key("model"), options);
    const reply = await this.#unanswered.attempt(async (signal) => storable(await ask(signal)));
    this.#unanswered = undefined;
    return reply as Reply;
  }

  call<Result>(name: string, work: Work<Result>, options: CallOptions<Result>): Promise<Result> {
    const perform = inCallersContext(work);
    return this.ctx.call<Result>(this.#key(name), ({ signal }) => perform(signal), options);
  }

  tool<Result>(request: ToolRequest, work: Work<Result>): Promise<Result> {
    const { name, id, input } = request;
    const { readOnly, idempotent, reconcile } = this.#optionsFor(request);
    const { runId, isDrill } = this.ctx;
    const key = this.#key(`${name} ${id}`);
    const perform = inCallersContext(async (signal: AbortSignal, idempotencyKey?: string) => {
      const result = await toolCalls.run({ runId, isDrill, idempotencyKey }, () => work(signal));
      // Tools and frameworks turn errors into text, and that includes an abort. If such text were reported as the
      // result, the server would record that the effect had happened.
      signal.throwIfAborted();
      const hidden = readOnly ? undefined : request.hiddenFailure?.();
      if (hidden) throw errorCarrying(storable(result), hidden);
      return result;
    });
    if (readOnly) return this.ctx.call<Result>(key, ({ signal }) => perform(signal), { label: name });
    const effect = this.ctx.effect<unknown>(key, ({ signal, idempotencyKey }) => perform(signal, idempotencyKey), {
      label: name,
      details: detailsOf(input),
      idempotent,
      reconcile: reconcile && (({ idempotencyKey }) => reconcile({ idempotencyKey, input })),
    });
    return (request.hiddenFailure ? effect.catch(carriedResult) : effect) as Promise<Result>;
  }

  /**
   * Shows the question as the run's progress, and waits for a message. Questions are asked one at a time, so that it is
   * clear which one a message answers.
   */
  ask(question: string): Promise<unknown> {
    this.#asking = this.#asking.then(async () => {
      this.ctx.progress({ note: question });
      const { body } = await this.ctx.receive(this.#key("answer"));
      this.ctx.progress({});
      return body;
    });
    return this.#asking;
  }

  /** The input stays out of the question, because `secrets` cannot hide part of a note. */
  async approval(toolName: string, callId: string): Promise<Decision> {
    return decisionOf(await this.ask(`May ${toolName} run (${callId})? Send "yes", or a reason to refuse.`));
  }

  #optionsFor({ name, hints }: ToolRequest): ToolOptions {
    const { tools, trustMcpHints } = this.policy;
    if (Object.hasOwn(tools, name)) return tools[name] ?? {};
    const { readOnlyHint, idempotentHint } = Object(trustMcpHints && hints);
    return { readOnly: readOnlyHint === true, idempotent: idempotentHint === true };
  }

  /**
   * Makes a valid key that is unique in the step. Some providers give two tool calls the same id, and an id may be any
   * text.
   */
  #key(name: string): string {
    const use = (this.#uses.get(name) ?? 0) + 1;
    this.#uses.set(name, use);
    const key = use === 1 ? name : `${name} (${use})`;
    return key.length <= limits.keyLength && isStorable(key) ? key : digest(key);
  }
}

export function isRejection(error: unknown): error is Error {
  return isError(error) && error.name === "EffectRejectedError";
}

export function eitherSignal(own: AbortSignal, frameworks: AbortSignal | undefined): AbortSignal {
  return frameworks ? AbortSignal.any([own, frameworks]) : own;
}

/**
 * Binds `work` to the caller's async context, where frameworks keep their config. An effect that waited for a replay is
 * started from another operation's code, and would otherwise run in that one's context.
 */
function inCallersContext<Args extends unknown[], Result>(work: (...args: Args) => Result | PromiseLike<Result>) {
  const asCaller = AsyncLocalStorage.snapshot();
  return (...args: Args): Promise<Result> => {
    const scope = currentScope();
    return asCaller(() => inScope(scope, async () => storable(await work(...args))));
  };
}
