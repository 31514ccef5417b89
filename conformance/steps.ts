import { setTimeout } from "node:timers/promises";
import { z } from "zod";
import type { StreamItem } from "@/sdk/src/protocol";
import { standing } from "@/test/support/streams";
import { difference, fillIn, show } from "./match";
import { type Stage, workerSettings } from "./stage";

export interface Verb {
  argument: z.ZodType;
  play(stage: Stage, argument: unknown): unknown;
}

function verb<Argument>(argument: z.ZodType<Argument>, play: (stage: Stage, argument: Argument) => unknown): Verb {
  return { argument, play: (stage, given) => play(stage, argument.parse(fillIn(given, stage.known))) };
}

const name = z.string();
const pattern = z.record(z.string(), z.unknown());
const list = z.array(z.unknown());
const yes = z.literal(true);
const networkChange = z.enum(["cutStreams", "mendStreams", "silenceStream", "loseAnswers", "addUnknowns"]);

const runPath = ({ known }: Stage) => fillIn("/runs/{run.id}", known) as string;

function demand(wrong: string | undefined): void {
  if (wrong) throw new Error(wrong);
}

function eventuallyOneOf(stage: Stage, values: unknown[], wanted: unknown): Promise<void> {
  return stage.eventually(() =>
    values.some((value) => !difference(value, wanted, ""))
      ? undefined
      : `nothing matches. The latest is ${show(values.at(-1))}`,
  );
}

function untilRun(stage: Stage, wanted: unknown): Promise<void> {
  return stage.eventually(async () => {
    const run = await stage.api.get(runPath(stage));
    const wrong = difference(run, wanted, "run");
    if (!wrong) return undefined;
    const why = run.error?.message ?? run.blockers[0]?.message;
    const described = why ? `${wrong} (${why})` : wrong;
    if (run.finishedAt) demand(described);
    return described;
  });
}

const actions = {
  start: verb(list, async ({ api, known }, input) => {
    known.run = await api.post("/runs", { agent: known.agent, input });
  }),
  pause: verb(yes, async ({ api, known }) => {
    known.hold = await api.post("/holds", fillIn({ scope: { runIds: ["{run.id}"] } }, known));
  }),
  resume: verb(yes, ({ api, known }) => api.post(fillIn("/holds/{hold.id}/release", known) as string)),
  send: verb(z.unknown(), (stage, body) => stage.api.post(`${runPath(stage)}/messages`, { body })),
  post: verb(z.strictObject({ path: name, body: pattern.optional(), as: name.optional() }), async (stage, step) => {
    const answer = await stage.api.post(step.path, step.body);
    if (step.as) stage.known[step.as] = answer;
  }),

  worker: verb(workerSettings, (stage, settings) => stage.startWorker(settings)),
  signal: verb(z.enum(["SIGKILL", "SIGTERM", "SIGSTOP", "SIGCONT"]), ({ workers }, signal) =>
    workers[0]?.signal(signal),
  ),
  server: verb(z.enum(["kill", "restart"]), ({ server }, action) => server[action]()),

  stall: verb(name, ({ outside, remedies }, request) => remedies.set(request, outside.stall(request))),
  refuse: verb(name, ({ outside, remedies }, request) => remedies.set(request, outside.fail(request))),
  answer: verb(name, ({ remedies }, request) => remedies.get(request)?.()),
  reset: verb(name, ({ outside }, request) => outside.resetOnce(request)),

  network: verb(networkChange, ({ proxy, wire }, change) => {
    if (change === "cutStreams") proxy.cutStreams();
    if (change === "mendStreams") proxy.faults.streamsCut = false;
    if (change === "silenceStream") wire.isStreamSilent = true;
    if (change === "loseAnswers") proxy.faults.dropsEveryOtherAnswer = true;
    if (change === "addUnknowns") wire.addsUnknowns = true;
  }),
  spoil: verb(z.array(z.number().or(z.literal("retry"))), ({ wire }, spoilers) => wire.spoilers.push(...spoilers)),
  withhold: verb(pattern, ({ wire }, item) => wire.withhold(item)),
  deliver: verb(yes, ({ wire }) => wire.deliver()),
  wait: verb(z.number(), (_, ms) => setTimeout(ms)),
};

/** These wait until they hold. */
const conditions = {
  run: verb(pattern, untilRun),
  result: verb(list, (stage, result) => untilRun(stage, { status: "completed", result })),
  get: verb(z.strictObject({ path: name, until: pattern, as: name.optional() }), (stage, { path, until, as }) =>
    stage.eventually(async () => {
      const answer = await stage.api.get(path);
      if (as) stage.known[as] = answer;
      return difference(answer, until, "answer");
    }),
  ),
  reached: verb(name, ({ eventually, outside }, request) =>
    eventually(() => (outside.count(request) > 0 ? undefined : `the outside has had only ${show(outside.names())}`)),
  ),
  sent: verb(pattern, (stage, item) => eventuallyOneOf(stage, stage.wire.items, item)),
  registered: verb(pattern, (stage, registration) => eventuallyOneOf(stage, stage.wire.registrations, registration)),
  exited: verb(yes, async ({ eventually, workers: [worker] }) => {
    await eventually(() => (worker?.ending() ? undefined : "the worker is still running"));
    demand(difference(worker?.ending(), "code 0", "its ending"));
  }),
  chunks: verb(z.strictObject({ all: list, standing: list }), async (stage, wanted) => {
    await untilRun(stage, { status: "completed" });
    const items = await readStream(stage);
    const all = items.flatMap((item) => (item.type === "chunk" ? [item.value] : []));
    demand(difference({ all, standing: standing(items) }, wanted, "chunks"));
  }),
};

/** These must hold at once. */
const checks = {
  status: verb(name, async (stage, status) =>
    demand(difference(await stage.api.get(runPath(stage)), { status }, "run")),
  ),
  outside: verb(z.record(name, z.number()), ({ outside }, counts) => {
    for (const request of new Set([...Object.keys(counts), ...outside.names()]))
      demand(difference(outside.count(request), counts[request] ?? 0, `the count of "${request}" outside`));
  }),
  keys: verb(z.record(name, z.array(name)), ({ outside }, keys) => {
    for (const [request, wanted] of Object.entries(keys))
      demand(difference(outside.keys(request), wanted, `the keys of "${request}"`));
  }),
  lacks: verb(z.strictObject({ path: name, text: name }), async ({ api }, { path, text }) => {
    if (JSON.stringify(await api.get(path)).includes(text)) throw new Error(`the answer has ${show(text)}`);
  }),
};

async function readStream(stage: Stage): Promise<StreamItem[]> {
  const { url, token } = stage.server;
  const headers = { authorization: `Bearer ${token}`, accept: "text/event-stream" };
  const text = await (await fetch(`${url}/api/v1${runPath(stage)}/stream`, { headers })).text();
  return [...text.matchAll(/^data: ?(.+)$/gm)].map(([, data]) => JSON.parse(data as string));
}

/** A step of a scenario is `{ VERB: ARGUMENT }`. README.md describes each. */
export const verbs: Record<string, Verb> = { ...actions, ...conditions, ...checks };
