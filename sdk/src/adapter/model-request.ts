import type { CallOptions, Context } from "../agent/context.ts";
import { currentScope, inScope, type Scope } from "../execution/scope.ts";

interface OpenCall<Reply> {
  signal: AbortSignal;
  scope: Scope | undefined;
  end(reply: Reply): void;
}

/**
 * One call that stays open across a framework's attempts at a model request. The framework gets each failure as the
 * provider threw it, so its retry rules work; a pause does not wait out its back-off; and only the reply is journalled.
 */
export class ModelRequest<Reply> {
  readonly #reply: Promise<Reply>;
  /** `undefined` if the journal has the reply. */
  readonly #call: Promise<OpenCall<Reply> | undefined>;

  constructor(ctx: Context, key: string, options: CallOptions<Reply>) {
    let opened: (call: OpenCall<Reply>) => void;
    const opening = new Promise<OpenCall<Reply>>((resolve) => {
      opened = resolve;
    });
    this.#reply = ctx.call<Reply>(
      key,
      ({ signal }) => new Promise<Reply>((end) => opened({ signal, scope: currentScope(), end })),
      options,
    );
    this.#call = Promise.race([opening, this.#reply.then(() => undefined)]);
  }

  /** Never settles once the call has been aborted. */
  async attempt(ask: (signal: AbortSignal) => PromiseLike<Reply>): Promise<Reply> {
    const call = await this.#call;
    if (call && !call.signal.aborted) {
      try {
        call.end(await inScope(call.scope, async () => await ask(call.signal)));
      } catch (error) {
        if (!call.signal.aborted) throw error;
      }
    }
    return this.#reply;
  }
}
