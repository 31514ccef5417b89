import type { Reconciled } from "../agent/context.ts";
import type { Awaitable } from "../agent/types.ts";
import { plainCopy } from "../execution/identity.ts";
import { Misuse } from "../execution/misuse.ts";
import { type CurrentStep, currentScope, currentStep } from "../execution/scope.ts";
import type { TokenUsage } from "../protocol/index.ts";
import { checkFunction, checkKey, checkOptionNames, demand } from "../support/checks.ts";
import { PausepointError } from "../support/errors.ts";
import { detailsOfArguments } from "../support/storable.ts";

interface Identified<Args extends unknown[]> {
  /** Picks what tells one use from another, where the arguments also hold call ids, clients or callbacks. */
  identity?(...args: Args): unknown;
}

interface Metered<Result> {
  /** The model that the function asks, if it asks one. Its tokens are priced under this name. */
  model?: string;
  /** Reads token counts, a cost or both from the result. They count towards the run's usage, and its rules' limits. */
  usage?(result: Result): TokenUsage | undefined;
}

export interface AsCallOptions<Args extends unknown[], Result> extends Identified<Args>, Metered<Result> {}

export interface AsEffectOptions<Args extends unknown[], Result> extends Identified<Args>, Metered<Result> {
  /** Doing it twice under one `idempotencyKey` is the same as doing it once. */
  idempotent?: boolean;
  /**
   * Asks the other system whether the effect happened, when Pausepoint does not know how it ended. Return `happened:
   * false` only if it has not happened and can no longer happen.
   */
  reconcile?(effect: { idempotencyKey: string }, ...args: Args): Awaitable<Reconciled<Result>>;
}

/**
 * Wraps a function that may safely be done again, such as a read or a model request. In a run its result is journalled,
 * and a pause aborts it. Outside a run, and inside another operation, it is only called.
 */
export function asCall<Args extends unknown[], Result>(
  name: string,
  fn: (...args: Args) => Result,
  options: NoInfer<AsCallOptions<Args, Awaited<Result>>> = {},
): (...args: Args) => Promise<Awaited<Result>> {
  checkWrapper("asCall", name, fn, options, ["identity", "model", "usage"]);
  const { identity, model, usage } = options;
  return function (this: unknown, ...args) {
    const perform = async (): Promise<Awaited<Result>> => await fn.apply(this, args);
    const step = currentStep();
    if (!step) return perform();
    return inStep(step, ({ ctx, keyFor }) => {
      const asked = askedOf(name, args, identity);
      return ctx.call(keyFor("call", name, asked), perform, { label: name, model, usage, details: asked });
    });
  };
}

/**
 * Wraps a function that changes the world. In a run it passes the gate, a pause lets it finish, and a replay does not
 * repeat it. Outside a run, and inside another effect, it is only called.
 */
export function asEffect<Args extends unknown[], Result>(
  name: string,
  fn: (...args: Args) => Result,
  options: NoInfer<AsEffectOptions<Args, Awaited<Result>>> = {},
): (...args: Args) => Promise<Awaited<Result>> {
  checkWrapper("asEffect", name, fn, options, ["identity", "idempotent", "reconcile", "model", "usage"]);
  const { identity, idempotent = false, reconcile, model, usage } = options;
  demand(typeof idempotent === "boolean", `idempotent of asEffect("${name}")`, "true or false", idempotent);
  return function (this: unknown, ...args) {
    const perform = async (): Promise<Awaited<Result>> => await fn.apply(this, args);
    const step = currentStep();
    if (!step) return !currentScope() || currentEffect() ? perform() : refuseUngated(name);
    return inStep(step, ({ ctx, keyFor }) => {
      const asked = askedOf(name, args, identity);
      return ctx.effect(keyFor("effect", name, asked), perform, {
        label: name,
        details: detailsOfArguments(asked),
        idempotent,
        model,
        usage,
        reconcile: reconcile && ((effect) => reconcile(effect, ...args)),
      });
    });
  };
}

/** Inside an effect of a run, what to pass on to the other system. Anywhere else, `undefined`. */
export function currentEffect(): { idempotencyKey: string; signal: AbortSignal } | undefined {
  const given = currentScope()?.given;
  return given?.idempotencyKey === undefined ? undefined : { ...given, idempotencyKey: given.idempotencyKey };
}

/** Inside a call of a run, the signal that a pause fires. Anywhere else, `undefined`. */
export function currentCall(): { signal: AbortSignal } | undefined {
  const given = currentScope()?.given;
  return given && given.idempotencyKey === undefined ? { signal: given.signal } : undefined;
}

function checkWrapper(wrapper: string, name: string, fn: unknown, options: object, known: string[]): void {
  checkKey(`The name in ${wrapper}`, name);
  const what = `${wrapper}("${name}")`;
  checkFunction(`The second argument of ${what}`, fn);
  checkOptionNames(`The options of ${what}`, options, known);
  for (const [option, value] of Object.entries(options)) {
    if (option !== "idempotent" && option !== "model" && value !== undefined)
      checkFunction(`${option} of ${what}`, value);
  }
}

function askedOf<Args extends unknown[]>(name: string, args: Args, identity?: (...args: Args) => unknown): unknown {
  return identity ? plainCopy(identity(...args), `${name}'s identity`) : plainCopy(args, `${name}'s arguments`);
}

function inStep<Result>(step: CurrentStep | "ended", start: (step: CurrentStep) => Promise<Result>): Promise<Result> {
  if (step === "ended") return new Promise(() => {});
  try {
    return start(step);
  } catch (error) {
    return step.refuse(error);
  }
}

function refuseUngated(name: string): Promise<never> {
  const outer = currentScope()?.operation;
  const where = outer === undefined ? "in init or a migration" : `inside "${outer}", which may be done again`;
  const message = `nested_operation: the effect "${name}" was used ${where}, and would pass no gate`;
  return Misuse.of(new PausepointError("nested_operation", message), () => true);
}
