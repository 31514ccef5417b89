import { randomInt, randomUUID } from "node:crypto";
import { Agent, type IncomingMessage, request } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { type Context, createWorker, defineAgent, notPerformed } from "pausepoint/sdk";
import {
  budget,
  CHILD_STEPS,
  digestOf,
  type EffectKind,
  type EffectRequest,
  type Input,
  now,
  type Result,
  shapeOf,
  type Turn,
  type Verdict,
} from "./workload";

const { NAME, SEAT = "", LEDGER_URL, CONCURRENCY } = process.env;
const agent = new Agent({ keepAlive: true });
let entries = 0;

async function askLedger<Answer>(path: string, body: unknown): Promise<Answer> {
  const answer = await new Promise<IncomingMessage>((resolve, reject) => {
    request(`${LEDGER_URL}${path}`, { method: "POST", agent }, resolve).on("error", reject).end(JSON.stringify(body));
  });
  const value = await json(answer);
  if (answer.statusCode !== 200) throw notPerformed(new Error("The ledger refused it"));
  return value as Answer;
}

/** Gives another answer each time, so a call that is done again shows. */
const think = ({ signal }: { signal: AbortSignal }) => setTimeout(randomInt(20, 300), randomUUID(), { signal });

const lookUp = (effect: { idempotencyKey: string }) => askLedger<Verdict>("/look-up", effect);

async function takeTurn(ctx: Context, input: Input, step: number): Promise<Turn> {
  const entry = `${NAME}/${entries++}`;
  const label = entry;
  const { thinks, rests, effects } = shapeOf(step);
  const plan = thinks ? await Promise.race(["plan", "rival"].map((key) => ctx.call(key, think, { label }))) : "none";

  function effect(key: EffectKind): Promise<number> {
    const asked = { runId: ctx.runId, step, key, entry, plan, askedAt: now() };
    const perform = async ({ idempotencyKey }: { idempotencyKey: string }) => {
      await setTimeout(randomInt(120));
      return askLedger<number>("/perform", { ...asked, idempotencyKey } satisfies EffectRequest);
    };
    const reconcile = key === "reconcilable" ? lookUp : undefined;
    return ctx.effect(key, perform, { label, idempotent: key === "idempotent", reconcile });
  }

  async function delegate(): Promise<Turn["child"]> {
    const task: Input = { steps: CHILD_STEPS, receivesAt: [], spawnsAt: [], padding: 1 };
    const id = await ctx.spawn("spawn", "child", task);
    return { id, digest: ((await ctx.join("join", id)) as Result).digest };
  }

  const rested = rests ? ctx.sleep("rest", 100) : Promise.resolve();
  const [receipts, message, child] = await Promise.all([
    rested.then(() => Promise.all(effects.map(effect))),
    input.receivesAt.includes(step) ? ctx.receive("inbox") : undefined,
    input.spawnsAt.includes(step) ? delegate() : undefined,
  ]);
  return { plan, receipts, ...(message && { message: message.body }), ...(child && { child }) };
}

const agents = ["parent", "child", SEAT].map((name) =>
  defineAgent({
    name,
    budget,
    retry: { attempts: 100, backoffMs: 20, maxBackoffMs: 200 },
    init: (input: Input) => ({ input, turns: [] as Turn[], pages: [] as string[] }),
    async step({ input, turns, pages }, ctx) {
      if (turns.length === input.steps) return ctx.done<Result>({ turns, digest: digestOf(pages) });
      const turn = await takeTurn(ctx, input, turns.length);
      return { input, turns: [...turns, turn], pages: [...pages, turn.plan.repeat(input.padding)] };
    },
  }),
);

const worker = createWorker({ agents, name: NAME, concurrency: Number(CONCURRENCY) });
// The first connection gives up after a few seconds, and whoever started this process then starts another.
await worker.start().catch(() => process.exit(0));
process.once("SIGTERM", () => void worker.stop().then(() => process.exit(0)));
process.send?.("ready");
