// The TypeScript SDK's worker for the conformance suite. ../README.md states what it must do.
import {
  asCall,
  asEffect,
  createWorker,
  currentCall,
  currentEffect,
  defineAgent,
  isPause,
  maybePerformed,
  notPerformed,
  type Progress,
  type RunContext,
} from "pausepoint/sdk";

interface Operation {
  name: string;
  args?: unknown;
  gives?: unknown;
  emits?: unknown;
  usage?: { inputTokens: number; outputTokens: number; costUsd: number };
  idempotent?: boolean;
  reconcile?: boolean;
}

type Instruction = { build?: string } & (
  | ({ do: "call" | "effect" } & Operation)
  | { do: "untracked"; name: string }
  | { do: "sleep"; ms: number }
  | { do: "receive"; ms?: number }
  | { do: "child"; script: Script; agent?: string }
  | { do: "try" | "continue"; script: Script }
  | { do: "parallel"; scripts: Script[] }
  | { do: "value" | "emit"; value: unknown }
  | { do: "progress"; value: Progress }
  | { do: "fail"; message: string }
  | { do: "context" }
);
type Script = Instruction[];

const setting = (name: string) => process.env[`CONFORMANCE_${name}`] as string;

async function ask(method: string, path: string, signal?: AbortSignal): Promise<unknown> {
  const response = await fetch(`${setting("OUTSIDE")}${path}`, { method, signal }).catch(() => {
    throw maybePerformed(new Error("no answer"));
  });
  if (!response.ok) throw notPerformed(new Error("refused"));
  return response.json();
}

function operate(kind: "call" | "effect", operation: Operation, ctx: RunContext<Script>): Promise<unknown> {
  const { name, args = null, gives, emits, usage, idempotent } = operation;
  async function perform(_details: unknown) {
    if (emits !== undefined) ctx.emit(emits);
    const effect = currentEffect();
    const answer = await (effect
      ? ask("POST", `/do/${name}?key=${effect.idempotencyKey}`, effect.signal)
      : ask("GET", `/do/${name}`, currentCall()?.signal));
    return gives ?? answer;
  }
  const lookUp = async ({ idempotencyKey }: { idempotencyKey: string }) =>
    (await ask("GET", `/seen/${name}?key=${idempotencyKey}`))
      ? { happened: true as const, result: "reconciled" }
      : { happened: false as const };
  const options = { identity: (details: unknown) => details, usage: () => usage };
  if (kind === "call") return asCall(name, perform, options)({ args });
  const reconcile = operation.reconcile ? lookUp : undefined;
  return asEffect(name, perform, { ...options, idempotent, reconcile })({ args });
}

async function obey(instruction: Instruction, ctx: RunContext<Script>): Promise<unknown> {
  switch (instruction.do) {
    case "call":
    case "effect":
      return operate(instruction.do, instruction, ctx);
    case "untracked":
      return ask("GET", `/do/${instruction.name}`);
    case "sleep":
      return ctx.sleep("sleep", instruction.ms);
    case "receive":
      return (await ctx.receive("receive", { timeoutMs: instruction.ms }))?.body;
    case "child":
      return ctx.join("join", await ctx.spawn("spawn", instruction.agent ?? setting("AGENT"), instruction.script));
    case "try":
      return interpret(instruction.script, ctx).catch((error: Error) => {
        if (isPause(error)) throw error;
        return { name: error.name, message: error.message };
      });
    case "parallel": {
      const finished: unknown[] = [];
      await Promise.all(instruction.scripts.map(async (script) => finished.push(await interpret(script, ctx))));
      return finished;
    }
    case "value":
      return instruction.value;
    case "emit":
      return ctx.emit(instruction.value);
    case "progress":
      return ctx.progress(instruction.value);
    case "context":
      return { runId: ctx.runId, isDrill: ctx.isDrill };
    case "fail":
      throw new Error(instruction.message);
    case "continue":
      return undefined;
  }
}

async function interpret(script: Script, ctx: RunContext<Script>): Promise<unknown[]> {
  const values = [];
  for (const instruction of script) {
    if (!instruction.build || instruction.build === setting("BUILD"))
      values.push((await obey(instruction, ctx)) ?? null);
  }
  return values;
}

const version = Number(setting("VERSION"));
const migrations = {
  2: (script: Script): Script => [{ do: "value", value: "migrated" }, ...script],
  3: () => {
    throw new Error("cannot migrate");
  },
};

const agent = defineAgent({
  name: setting("AGENT"),
  version,
  migrate: Object.fromEntries(Object.entries(migrations).slice(0, version - 1)),
  replays: version > 1 ? [1] : [],
  secrets: ["password"],
  retry: { attempts: 2, backoffMs: 10 },
  drill: { input: [{ do: "effect", name: "drill" }, { do: "sleep", ms: 300 }, { do: "context" }] },
  async run(script: Script, ctx) {
    const values = await interpret(script, ctx);
    const last = script.at(-1);
    return last?.do === "continue" ? ctx.continueWith(last.script) : values;
  },
});

const worker = createWorker({ agents: [agent], build: setting("BUILD"), concurrency: Number(setting("CONCURRENCY")) });
process.once("SIGTERM", () => worker.stop());
await worker.start();
