import { AsyncLocalStorage } from "node:async_hooks";
import type { CallOptions, StepContext } from "../agent/context.ts";
import { journalledKeys } from "../execution/context.ts";
import { currentScope, inScope } from "../execution/scope.ts";
import { limits, type TokenUsage } from "../protocol/index.ts";
import { detailsOf, digest, storable } from "../support/storable.ts";
import { isError, isStorable } from "../support/text.ts";
import { nextMacrotask } from "../support/time.ts";
import { carriedResult, errorCarrying, type HiddenFailure } from "./hidden-failure.ts";
import { type Decision, decisionOf, type OperatorMessage, takeMessages } from "./inbox.ts";
import { ModelRequest } from "./model-request.ts";
import type { ToolOptions, ToolPolicy } from "./options.ts";
import { Questions } from "./questions.ts";
import { requestAsEffect, serversThatWrite } from "./remote-tools.ts";
import { toolCalls } from "./tool-call.ts";
import { fromJournal, toJournal } from "./tool-result.ts";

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
  /** For an effect that asks a model: the model, if it is known, and what it used, which is asked once it has returned. */
  metered?: { model: string | undefined; usage(): TokenUsage | undefined };
}

type Work<Result> = (signal: AbortSignal) => Result | PromiseLike<Result>;

/** What every adapter does with a step's ctx: it turns model requests and tool calls into operations. */
export class Turn {
  readonly ctx: StepContext;
  readonly policy: Required<ToolPolicy>;
  /** See `KEY_SCHEME`. */
  readonly keyScheme: number;
  readonly questions: Questions;
  readonly #uses = new Map<string, number>();
  readonly #replayedTools: Promise<unknown>[] = [];
  #unanswered: ModelRequest<unknown> | undefined;

  constructor(ctx: StepContext, policy: Required<ToolPolicy>, keyScheme: number) {
    this.ctx = ctx;
    this.policy = policy;
    this.keyScheme = keyScheme;
    this.questions = new Questions(ctx, keyScheme);
  }

  messages(): Promise<OperatorMessage[]> {
    return takeMessages(this.ctx);
  }

  /**
   * For a framework that makes one model request at a time, and may attempt it again. `mcpServers` names those that the
   * request lets the provider call.
   */
  async model<Reply>(ask: Work<Reply>, options: CallOptions<Reply>, mcpServers: string[] = []): Promise<Reply> {
    const writers = serversThatWrite(this, mcpServers);
    if (writers.length > 0) return requestAsEffect(this, "turn", writers, ask, options);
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
    return this.#tool(this.#key(`${request.name} ${request.id}`), request, work);
  }

  /**
   * Like `tool`, for tools that share data which a replay restores from their results. One that has to run waits until
   * the journalled ones beside it have been replayed, or they would overwrite its changes.
   */
  async toolAfterReplayed<Result>(request: ToolRequest, work: Work<Result>): Promise<Result> {
    const key = this.#key(`${request.name} ${request.id}`);
    const journalled = journalledKeys(this.ctx);
    if (journalled.length > 0 && !journalled.includes(key)) {
      await nextMacrotask();
      await Promise.allSettled(this.#replayedTools);
      // Whoever asked for those may still be applying the last result.
      await nextMacrotask();
    }
    const result = this.#tool(key, request, work);
    if (journalled.includes(key)) this.#replayedTools.push(result);
    return result;
  }

  #tool<Result>(key: string, request: ToolRequest, work: Work<Result>): Promise<Result> {
    const { name, input } = request;
    const { readOnly, idempotent, reconcile } = this.#optionsFor(request);
    const { runId, isDrill } = this.ctx;
    const perform = inCallersContext(async (signal: AbortSignal, idempotencyKey?: string) => {
      const returned = await toolCalls.run({ runId, isDrill, idempotencyKey }, () => work(signal));
      const result = readOnly || this.keyScheme === 1 ? returned : toJournal(returned);
      // Tools and frameworks turn errors into text, and that includes an abort. If such text were reported as the
      // result, the server would record that the effect had happened.
      signal.throwIfAborted();
      const hidden = request.hiddenFailure?.();
      if (hidden) throw errorCarrying(storable(result), hidden);
      return result;
    });
    if (readOnly) {
      // A tool that takes no input still needs details, or its repeats would not be seen.
      const options = { label: name, details: input ?? null };
      const call = this.ctx.call<unknown>(key, ({ signal }) => perform(signal), options);
      return (request.hiddenFailure ? call.catch(carriedResult) : call) as Promise<Result>;
    }
    const effect = this.ctx.effect<unknown>(key, ({ signal, idempotencyKey }) => perform(signal, idempotencyKey), {
      label: name,
      details: detailsOf(input),
      ...request.metered,
      idempotent,
      reconcile: reconcile && (({ idempotencyKey }) => reconcile({ idempotencyKey, input })),
    });
    const stored = request.hiddenFailure ? effect.catch(carriedResult) : effect;
    return (this.keyScheme === 1 ? stored : stored.then(fromJournal)) as Promise<Result>;
  }

  /** The input stays out of the question, because `secrets` cannot hide part of a note. */
  async approval(toolName: string, callId: string): Promise<Decision> {
    const question = `May ${toolName} run (${callId})? Send "yes", or a reason to refuse.`;
    return decisionOf(await this.questions.ask(question, `${toolName} ${callId}`));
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
