import type { Context, EffectOptions, StepContext } from "../agent/context.ts";
import type { LeaseHandle } from "../agent/lease.ts";
import { RESULT } from "../agent/types.ts";
import { encode, limits } from "../protocol/index.ts";
import { checkDuration, checkFunction, checkKey, checkName, checkOptionNames, demand } from "../support/checks.ts";
import type { Calls } from "./calls.ts";
import type { Chunks } from "./chunks.ts";
import type { CleanUp } from "./clean-up.ts";
import { progressFor, textFor } from "./display.ts";
import type { EffectRequest, Effects } from "./effects.ts";
import type { ExecutionEnv } from "./env.ts";
import { leaseDefinition } from "./lease-functions.ts";
import type { Leases } from "./leases.ts";
import type { Operations } from "./operations.ts";
import type { Waits } from "./waits.ts";

export interface StepParts {
  operations: Operations;
  calls: Calls;
  effects: Effects;
  waits: Waits;
  leases: Leases;
  cleanUp: CleanUp;
  chunks: Chunks;
}

const JOURNALLED_KEYS = Symbol.for("pausepoint.journalledKeys");

/**
 * The keys that were in the journal when the step began. This is for the adapters only: a step that branches on it must
 * still ask for every operation in its journal.
 */
export function journalledKeys(ctx: Context): readonly string[] {
  return Reflect.get(ctx, JOURNALLED_KEYS) ?? [];
}

const LEAVE_UNREAD = Symbol.for("pausepoint.leaveUnread");

/** Puts a message that the step has received back in the inbox, at the step's checkpoint. For the adapters only. */
export function leaveUnread(ctx: Context, messageId: string): void {
  Reflect.get(ctx, LEAVE_UNREAD)?.(messageId);
}

/**
 * Makes the `ctx` of one step, which checks arguments and passes the work to the step's parts. Its methods do not use
 * `this`, so a step may destructure them.
 */
export function createContext(env: ExecutionEnv, parts: StepParts): StepContext {
  const { operations, calls, effects, waits, leases, cleanUp } = parts;
  const gated = <Result>(kind: EffectRequest["kind"], key: string, prepare: () => Omit<EffectRequest, "kind">) =>
    operations.begin<Result>(kind, key, () => {
      const request = { kind, ...prepare() };
      operations.compareDetails(key, request.label, request.details);
      return (operation) => effects.run(operation, request);
    });

  const context: StepContext = {
    runId: env.runId,
    isDrill: env.isDrill,

    done: <Result>(result?: Result) => ({ [RESULT]: result }),

    progress(progress) {
      if (!operations.closed) void env.send({ type: "progress", progress: progressFor(progress) });
    },

    emit: (value) => parts.chunks.emit(value),

    call: (key, fn, options = {}) =>
      operations.begin("call", key, () => {
        checkFunction(`The second argument of ctx.call("${key}")`, fn);
        checkOptionNames(`The options of ctx.call("${key}")`, options, ["label", "model", "usage", "details"]);
        return (operation) => void calls.run(operation, fn, options);
      }),

    effect: (key, fn, options = {}) =>
      gated("effect", key, () => {
        checkFunction(`The second argument of ctx.effect("${key}")`, fn);
        return { perform: fn, ...effectOptions(`ctx.effect("${key}")`, options) };
      }),

    sleep: (key, ms) =>
      operations.begin("sleep", key, () => {
        checkDuration(`The length of ctx.sleep("${key}")`, ms);
        return (operation) => waits.run(operation, { kind: "sleep", timeoutMs: Math.ceil(ms) });
      }),

    receive: (key: string, options: { timeoutMs?: number } = {}) =>
      operations.begin<never>("receive", key, () => {
        checkOptionNames(`The options of ctx.receive("${key}")`, options, ["timeoutMs"]);
        const { timeoutMs } = options;
        if (timeoutMs !== undefined) checkDuration(`timeoutMs of ctx.receive("${key}")`, timeoutMs);
        return (operation) => waits.run(operation, { kind: "receive", timeoutMs: timeoutMs && Math.ceil(timeoutMs) });
      }),

    spawn: (key, agent, input) =>
      operations.begin("spawn", key, () => {
        const name = typeof agent === "string" ? agent : agent?.name;
        checkName(`The agent's name in ctx.spawn("${key}")`, name);
        const encoded = encode(input, { path: "input" });
        return (operation) => effects.spawn(operation, name, encoded);
      }),

    join: (key, childId) =>
      operations.begin("join", key, () => {
        checkKey(`The run id in ctx.join("${key}")`, childId);
        return (operation) => waits.run(operation, { kind: "join", childId });
      }),

    lease: (key, name, args) =>
      gated("lease", key, () => {
        const definition = leaseDefinition(env.agent, name);
        demand(definition !== undefined, `The name in ctx.lease("${key}")`, "one of the agent's leases", name);
        const encoded = encode(args, { path: "args" });
        return {
          label: `Take ${name}`,
          idempotent: true,
          perform: ({ idempotencyKey }) => leases.take(definition, idempotencyKey, name, encoded),
        };
      }),

    leaseValue<Value>(lease: LeaseHandle<Value>) {
      checkHandle("The argument of ctx.leaseValue", lease);
      return leases.currentValue(lease) as Value;
    },

    release: (key, lease) =>
      gated("release", key, () => {
        checkHandle(`The second argument of ctx.release("${key}")`, lease);
        const { id, name } = lease;
        return { label: textFor(`Release ${name}`), idempotent: true, perform: () => leases.release(id) };
      }),

    onStop(fn) {
      checkFunction("The argument of ctx.onStop", fn);
      if (!operations.closed) cleanUp.add(fn);
    },
  };
  return Object.assign(context, {
    [JOURNALLED_KEYS]: operations.journalledKeys,
    [LEAVE_UNREAD]: (messageId: string) => operations.leftUnread.push(messageId),
  });
}

function effectOptions(effect: string, options: EffectOptions<unknown>): Omit<EffectRequest, "kind" | "perform"> {
  checkOptionNames(`The options of ${effect}`, options, [
    "idempotent",
    "reconcile",
    "label",
    "details",
    "model",
    "usage",
  ]);
  const { idempotent = false, reconcile, label, details, model, usage } = options;
  demand(typeof idempotent === "boolean", `idempotent of ${effect}`, "true or false", idempotent);
  if (reconcile !== undefined) checkFunction(`reconcile of ${effect}`, reconcile);
  if (usage !== undefined) checkFunction(`usage of ${effect}`, usage);
  return {
    idempotent,
    reconcile,
    label: textFor(label),
    model: textFor(model),
    usage,
    details: details === undefined ? undefined : encode(details, { path: "details", maxBytes: limits.detailsBytes }),
  };
}

function checkHandle(what: string, lease: LeaseHandle): void {
  demand(typeof lease?.id === "string" && typeof lease.name === "string", what, "what ctx.lease gave", lease);
}
