import { randomInt, randomUUID } from "node:crypto";
import { Agent, type IncomingMessage, request } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { type Context, createWorker, defineAgent, notPerformed } from "pausepoint/sdk";
import {
  budget,
  digestOf,
  drilledAgents,
  type EffectRequest,
  type Input,
  kindOf,
  now,
  orderOf,
  PAYMENT,
  type Payment,
  type Result,
  shapeOf,
  type Turn,
  USED,
  type Verdict,
} from "../shared/workload";

const { NAME, SOLE_AGENT = "", LEDGER_URL, CONCURRENCY, DRILLED_AGENTS } = process.env;
const connections = new Agent({ keepAlive: true });
let stepCalls = 0;

async function askLedger<Answer>(path: string, body: unknown): Promise<Answer> {
  const answer = await new Promise<IncomingMessage>((resolve, reject) => {
    request(`${LEDGER_URL}${path}`, { method: "POST", agent: connections }, resolve)
      .on("error", reject)
      .end(JSON.stringify(body));
  });
  const value = await json(answer);
  if (answer.statusCode !== 200) throw notPerformed(new Error("The ledger refused it"));
  return value as Answer;
}

const lookUp = (effect: { idempotencyKey: string }) => askLedger<Verdict>("/look-up", effect);

const usage = () => USED;

const MOST_TRIES = 50;

async function takeTurn(ctx: Context, agent: string, input: Input, turns: Turn[]): Promise<Turn> {
  const step = turns.length;
  const stepCall = `${NAME}/${stepCalls++}`;
  const label = stepCall;
  const { thinks, rests, effects } = shapeOf(step);
  // It gives another answer each time, so a call that is done again shows.
  const think = ({ signal }: { signal: AbortSignal }) =>
    setTimeout(randomInt(20, 300) * (input.ponders ? 10 : 1), randomUUID(), { signal });
  const plan = thinks
    ? await Promise.race(["plan", "rival"].map((key) => ctx.call(key, think, { label, usage })))
    : "none";

  function effect(key: string, order?: string): Promise<number> {
    const asked = { runId: ctx.runId, agent, step, key, order, stepCall, plan, askedAt: now(), askedOn: Date.now() };
    const perform = async ({ idempotencyKey }: { idempotencyKey: string }) => {
      const began = { beganOn: Date.now(), beganAt: now() };
      await setTimeout(randomInt(120));
      return askLedger<number>("/perform", { ...asked, ...began, idempotencyKey } satisfies EffectRequest);
    };
    return ctx.effect(key, perform, {
      ...(order ? { label: PAYMENT, details: { order } } : { label }),
      usage,
      idempotent: kindOf(key) === "idempotent",
      reconcile: kindOf(key) === "reconcilable" ? lookUp : undefined,
    });
  }

  /** As a careless author would write it: every error is taken to mean that nothing was paid. */
  async function pay(payment: Payment): Promise<[number, number | null]> {
    const insists = payment.onError === "repeat" || payment.step < step;
    for (let tries = 1; ; tries++) {
      try {
        return [payment.step, await effect(`${payment.kind}:${payment.step}:${tries}`, orderOf(ctx.runId, payment))];
      } catch (error) {
        if (!insists) return [payment.step, null];
        if (tries === MOST_TRIES) throw error;
      }
    }
  }

  async function delegate(): Promise<Turn["child"]> {
    const id = await ctx.spawn("spawn", input.childAgent as string, input.child);
    return { id, digest: ((await ctx.join("join", id)) as Result).digest };
  }

  const isOwed = (payment: Payment) => payment.onError === "repeat-later" && turns.at(-1)?.paid[payment.step] === null;
  const rested = rests ? ctx.sleep("rest", 100) : Promise.resolve();
  const [receipts, paid, message, child] = await Promise.all([
    rested.then(() => Promise.all(effects.map((kind) => effect(kind)))),
    Promise.all(input.payments.filter((payment) => payment.step === step || isOwed(payment)).map(pay)),
    input.receivesAt.includes(step) ? ctx.receive("inbox") : undefined,
    input.spawnsAt.includes(step) ? delegate() : undefined,
  ]);
  const turn = { plan, receipts, paid: Object.fromEntries(paid) };
  return { ...turn, ...(message && { message: message.body }), ...(child && { child }) };
}

const agents = ["parent", "child", SOLE_AGENT].map((name) =>
  defineAgent({
    name,
    budget,
    retry: { attempts: 100, backoffMs: 20, maxBackoffMs: 200 },
    init: (input: Input) => ({ input, turns: [] as Turn[], pages: [] as string[] }),
    async step({ input, turns, pages }, ctx) {
      if (turns.length === input.steps) return ctx.done<Result>({ turns, digest: digestOf(pages) });
      const turn = await takeTurn(ctx, name, input, turns);
      return { input, turns: [...turns, turn], pages: [...pages, turn.plan.repeat(input.padding)] };
    },
  }),
);

const DAY_MS = 86_400_000;

const drilled = drilledAgents(Number(DRILLED_AGENTS)).map((name) =>
  defineAgent({
    name,
    leases: {
      lock: {
        ttlMs: 5000,
        onPause: "renew",
        acquire: () => name,
        renew: async () => ({ held: await askLedger<boolean>("/holds-lock", { agent: name }) }),
        release() {},
      },
    },
    init: () => ({ hasLock: false }),
    async step({ hasLock }, ctx) {
      if (hasLock) await ctx.call("think", ({ signal }) => setTimeout(DAY_MS, undefined, { signal }));
      else await ctx.lease("take", "lock");
      return { hasLock: true };
    },
  }),
);

const worker = createWorker({ agents: [...agents, ...drilled], name: NAME, concurrency: Number(CONCURRENCY) });
// The first connection gives up after a few seconds, and whoever started this process then starts another.
await worker.start().catch(() => process.exit(0));
process.once("SIGTERM", () => void worker.stop().then(() => process.exit(0)));
process.send?.("ready");
