import { defineAgent, maybePerformed, notPerformed } from "pausepoint/sdk";

/** The outside world of one trial. Its log is what the two engines must agree on. */
export class World {
  readonly log: string[] = [];
  /** The result of each effect that has happened, by idempotency key. */
  readonly happened = new Map<string, string>();
  private readonly keys: string[] = [];
  private readonly tries = new Map<string, number>();

  /** The engines make up different keys, so the log numbers them in order of appearance. */
  private nameOf(key: string): string {
    if (!this.keys.includes(key)) this.keys.push(key);
    return `key ${this.keys.indexOf(key)}`;
  }

  /** Gives another result each time, so that a replay can be told from a second call. */
  read = (name: string) => () => {
    this.tries.set(name, (this.tries.get(name) ?? 0) + 1);
    this.log.push(`read ${name}`);
    return `${name} ${this.tries.get(name)}`;
  };

  /** Its first tries throw the `failures`. One that is marked `lands` takes effect before it throws. */
  write =
    (name: string, failures = []) =>
    ({ idempotencyKey }) => {
      const earlier = this.tries.get(name) ?? 0;
      this.tries.set(name, earlier + 1);
      const failure = failures[earlier];
      this.log.push(`write ${name} under ${this.nameOf(idempotencyKey)}${failure ? ", which throws" : ""}`);
      if (!failure || failure.lands) this.happened.set(idempotencyKey, `${name} done`);
      if (failure) throw failure;
      return `${name} done`;
    };

  reconcile = ({ idempotencyKey }) => {
    this.log.push(`reconcile ${this.nameOf(idempotencyKey)}`);
    return { happened: this.happened.has(idempotencyKey), result: this.happened.get(idempotencyKey) };
  };
}

const declined = () => new Error("declined");
const timedOut = (lands: boolean) => Object.assign(maybePerformed(new Error("no answer")), { lands });
const withoutIds = (error) => `${error.name}: ${error.message.replace(/[\da-f-]{36}/g, "ID")}`;

/** Tries a payment, and asks for an equal one if that throws: in the same step, or in the next. */
const repeating = (failure, optionsOf = (_world) => ({}), { inNextStep = false } = {}) => ({
  step: (world) => async (state, ctx) => {
    const options = { label: "pay", details: { order: 1 }, ...optionsOf(world) };
    const pay = (key) => ctx.effect(key, world.write("pay", [failure]), options);
    if (state.hasFailed) return ctx.done(await pay("again"));
    const first = await pay("first").catch(() => null);
    if (first === null && inNextStep) return { hasFailed: true };
    return ctx.done(first ?? (await pay("again")));
  },
});

const paying = (failures, optionsOf = (_world) => ({}), attempts = 3) => ({
  attempts,
  step: (world) => async (_, ctx) => ctx.done(await ctx.effect("pay", world.write("pay", failures), optionsOf(world))),
});

const reconciled = (world) => ({ reconcile: world.reconcile });
const idempotent = () => ({ idempotent: true });

/** Each gives the step of an agent, and perhaps that of its child and the messages in its inbox. */
export const scenarios = {
  "calls, an effect and a sleep, over two steps": {
    step:
      (world) =>
      async ({ seen = [] }, ctx) => {
        if (seen.length > 0) return ctx.done([...seen, await ctx.call("last", world.read("last"))]);
        const plan = await ctx.call("plan", world.read("plan"));
        const paid = await ctx.effect("pay", world.write("pay"));
        await ctx.sleep("nap", 1);
        return { seen: [plan, paid] };
      },
  },
  "an idempotent effect": paying([], idempotent),
  "an effect with a reconcile": paying([], reconciled),
  "an effect whose error escapes": paying([declined()]),
  "an effect whose error escapes on the last attempt": paying([declined()], undefined, 1),
  "an effect whose error escapes and proves that nothing happened": paying([notPerformed(declined())], undefined, 1),
  "an effect that lands and times out, with a reconcile": paying([timedOut(true)], reconciled),
  "an effect whose error is caught": {
    step: (world) => async (_, ctx) =>
      ctx.done(await ctx.effect("pay", world.write("pay", [declined()])).catch(withoutIds)),
  },
  "a repeat of an effect that landed": repeating(timedOut(true), reconciled),
  "a repeat, in the next step, of an effect that landed": repeating(timedOut(true), reconciled, { inNextStep: true }),
  "a repeat of an effect that did not land": repeating(timedOut(false), reconciled),
  "a repeat that an operator must decide on": repeating(timedOut(false)),
  "a repeat of an idempotent effect": repeating(timedOut(true), idempotent),
  "an equal effect after a definite error": repeating(declined()),
  "a step that always fails": {
    attempts: 2,
    step: (world) => async (_, ctx) => {
      throw new Error(await ctx.call("plan", world.read("plan")));
    },
  },
  "an effect whose key changes on replay": {
    step: (world) => async (_, ctx) => {
      await ctx.effect(world.read("key")(), world.write("pay"));
      return ctx.done(await ctx.call("check", world.read("check")));
    },
  },
  "messages, and a wait for one that never comes": {
    messages: ["a", "b"],
    step:
      () =>
      async ({ heard = [] }, ctx) => {
        const message = await ctx.receive("next", heard.length < 2 ? {} : { timeoutMs: 1 });
        return message ? { heard: [...heard, message.body] } : ctx.done(heard);
      },
  },
  "a child": {
    child: (world) => async (_, ctx) => ctx.done(await ctx.effect("pay", world.write("pay"))),
    step: (_, child) => async (_, ctx) => ctx.done(await ctx.join("end", await ctx.spawn("start", child))),
  },
  "a child that fails, and a join of a stranger": {
    attempts: 1,
    child: () => () => Promise.reject(declined()),
    step: (_, child) => async (_, ctx) =>
      ctx.done([
        await ctx.join("end", await ctx.spawn("start", child)).catch(withoutIds),
        await ctx.join("stranger", "00000000-0000-4000-8000-000000000000").catch(withoutIds),
      ]),
  },
  "a lease": {
    step:
      (world) =>
      async ({ lease }, ctx) => {
        if (!lease) return { lease: await ctx.lease("take", "lock") };
        await ctx.effect("pay", world.write(`pay with ${ctx.leaseValue(lease)}`));
        await ctx.release("give back", lease);
        return ctx.done("paid");
      },
  },
};

/** The scenario's agent and its child, acting on this world. */
export function agentsOf({ step, child = step, attempts = 3 }, world: World, name: string) {
  const lock = {
    ttlMs: 600_000,
    onPause: "renew",
    acquire: world.read("acquire"),
    renew: () => ({ held: true }),
    release: world.read("release"),
  };
  const common = { init: () => ({}), retry: { attempts, backoffMs: 1 }, leases: { lock } };
  return [
    defineAgent({ ...common, name, step: step(world, `${name}.child`) }),
    defineAgent({ ...common, name: `${name}.child`, step: child(world) }),
  ];
}
