import { setTimeout } from "node:timers/promises";
import { Option } from "commander";
import { labelOption } from "@/attach/options/label";
import { inStep } from "@/lib/domain/engine/views/step-words";
import { shortId } from "@/lib/domain/shared/format";
import { spellingOf } from "@/lib/domain/shared/spelling";
import { describeError, isFinished, type Labels, type Run, validTraceContext } from "@/sdk/src/protocol";
import { onlyOnce } from "./arguments";
import { type CommonOptions, commandIn, operate, operatorCommand, type Result, type Session } from "./command";
import { whereItLooked } from "./coverage";
import { listAgents } from "./lookup";
import { harmlessJson, tell } from "./terminal";
import { activityOf, statusWord } from "./words";

const POLL_MS = 500;

interface StartOptions extends CommonOptions {
  input?: string;
  data?: string;
  label?: Labels;
  idempotencyKey?: string;
  ifHeld?: "queue" | "refuse";
  wait?: boolean;
}

async function inputOf({ input, data }: StartOptions): Promise<unknown> {
  if (input !== undefined) return (await import("./json-input")).readJsonFile(input);
  return data === undefined ? undefined : (await import("./json-input")).parseJson(data, "--data");
}

async function awaitEnd({ api, progress, sayIfCutShort }: Session, started: Run): Promise<Result> {
  sayIfCutShort(`The run goes on. \`${commandIn(api, `runs ${shortId(started.id)}`)}\` shows it.`);
  let run = started;
  while (!isFinished(run.status)) {
    const line = [`Run ${run.id} is `, statusWord(run), `${inStep(run.step)}  ${activityOf(run)}`];
    progress.show([line], `Run ${run.id} is ${run.status}`);
    await setTimeout(POLL_MS);
    run = await api.call("getRun", { runId: run.id });
  }
  if (run.status === "completed") return { json: run, lines: harmlessJson(run.result ?? null).split("\n") };
  const ending = run.status === "killed" ? "was killed." : `failed: ${describeError(run.error)}`;
  return { json: run, lines: [`Run ${run.id} ${ending}`], isNo: true };
}

async function start(session: Session, typedAgent: string, options: StartOptions): Promise<Result> {
  const { api } = session;
  const { label: labels, idempotencyKey } = options;
  const input = await inputOf(options);
  // The agent is looked up before the run is started, because a failure afterwards would keep its id from being
  // printed.
  const agents = await listAgents(api);
  const agent =
    spellingOf(
      typedAgent,
      agents.map(({ name }) => name),
    ) ?? typedAgent;
  const known = agents.find(({ name }) => name === agent);
  // A server of version 0.1.0 refuses a field that it does not know, so the default is not sent.
  const ifHeld = options.ifHeld === "queue" ? undefined : options.ifHeld;
  const trace = validTraceContext({ traceparent: process.env.TRACEPARENT, tracestate: process.env.TRACESTATE });
  const run = await api.call("startRun", { agent, input, labels, ifHeld }, { idempotencyKey }, trace);
  const [holdId] = run.holdIds;
  if (!known?.workers)
    tell([`No worker of "${agent}" is connected, so the run waits for one.`, ...(await whereItLooked(session))]);
  if (holdId) tell([`The hold ${shortId(holdId)} covers the run, so it starts paused.`]);
  return options.wait ? awaitEnd(session, run) : { json: run, lines: [run.id] };
}

export const startCommand = operatorCommand("start", [
  "refunds --input orders.json --label team=billing",
  `refunds --data '{"orders":3}' --wait`,
])
  .description("start a run, and print its id")
  .argument("<agent>", "the agent's name")
  .option("--input <file>", "a JSON file with the run's input; - is standard input", onlyOnce)
  .addOption(new Option("--data <json>", "the input itself").conflicts("input"))
  .addOption(labelOption("a label for the run"))
  .option("--idempotency-key <key>", "start one run only, however often the command is given with this key")
  .addOption(
    new Option("--if-held <choice>", "under a hold, start the run paused (the default), or start nothing").choices([
      "queue",
      "refuse",
    ]),
  )
  .option("--wait", "wait for the end and print the result; exit 1 unless the run completes")
  .action((agent: string, options: StartOptions) => operate(options, (session) => start(session, agent, options)));
