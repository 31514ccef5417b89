/** Takes one run to its end on the in-memory engine, as its workers and its operator would. */
import { Execution } from "@/sdk/src/execution/execution";
import { EARLY_POLL } from "@/sdk/src/execution/journal";
import { decode, encode } from "@/sdk/src/protocol";
import { MemoryLink } from "@/sdk/src/testing/memory-link";
import { MemoryRun } from "@/sdk/src/testing/memory-run";
import { stableId } from "@/sdk/src/testing/memory-step";
import { type Disturbance, describeMoment, disturbancesAt } from "@/sdk/src/testing/points";
import { SkippingClock } from "@/sdk/src/testing/skipping-clock";
import type { Outside } from "./outside";

export interface Plan {
  /** Makes the agent anew for each execution, as a new process would. They are counted from 0. */
  load(execution: number): unknown;
  input: unknown;
  outside: Outside;
  disturbance?: Disturbance;
  /** Disturbs only this point, counted from 0. Without it, each point is disturbed the first time it is reached. */
  only?: number;
  /** Called with each item before it is stored. */
  onItem?(item, run: MemoryRun): void;
}

export async function drive({ load, input, outside, disturbance, only, onItem }: Plan) {
  const clock = new SkippingClock();
  const run = new MemoryRun(stableId("run"), "agent", encode(input), clock);
  const seen = { points: new Set<string>(), disturbed: [] as string[], callsBegun: 0, callsStored: 0 };
  const answered = new Set<string>();
  const problems: Error[] = [];
  let question: string;
  let failure: string;

  function isDue(item): boolean {
    // An adapter looks at the inbox once more after each stop, under the next number. That is no new point.
    const isPoll = item.timeoutMs === 0 || (item.type === "wait_elapsed" && item.key.startsWith(EARLY_POLL));
    if (item.type === "wait_elapsed" && !isPoll) return false;
    const moment = describeMoment(isPoll ? { ...item, key: item.key.replace(/\d+$/, "") } : item);
    const point = `${moment} in step ${run.step.number}`;
    if (!moment || seen.points.has(point) || !disturbancesAt(item).includes(disturbance)) return false;
    seen.points.add(point);
    if (only !== undefined && only !== seen.points.size - 1) return false;
    seen.disturbed.push(point);
    return true;
  }

  /** The person answers what the run last showed, even if the run is stopping: the answer then waits in the inbox. */
  function answerIfAsked({ type, kind, key, timeoutMs }): boolean {
    const wait = `${run.step.number} ${key}`;
    if (type !== "wait" || kind !== "receive" || timeoutMs !== undefined || answered.has(wait)) return false;
    answered.add(wait);
    if (run.step.journal.some((settled) => settled.key === key)) return false;
    run.post(encode(outside.ask(question)));
    return true;
  }

  for (let count = 0; !run.ending; count++) {
    if (count > seen.points.size + 10) throw new Error(`The run makes no progress in step ${run.step.number}`);
    let due = false;
    const crash = () => {
      link.cut();
      execution.revoke("lost");
    };
    const link = new MemoryLink(run, {
      before(item) {
        onItem?.(item, run);
        if (item.type === "call_started") seen.callsBegun++;
        due = !execution.stopping || item.type === "done" ? isDue(item) : false;
        if (due && disturbance === "crash") crash();
        if (!due || disturbance !== "pause") return;
        run.held = true;
        execution.signal("pause");
      },
      after(item) {
        if (item.type === "call_ended") seen.callsStored++;
        if (item.type === "progress") question = item.progress.note;
        if (item.type === "step_failed") failure = item.error.message;
        if (answerIfAsked(item)) execution.poke();
        if (due && disturbance === "crash_once_stored") crash();
      },
    });
    const agents = new Map([["agent", withEffectsThatLand(await load(count))]]);
    run.held = false;
    run.step.resolveAsOperator();
    const assignment = run.assign();
    const env = { agents, ignoreHosts: [], clock, report: (error) => problems.push(error) };
    const execution = new Execution(assignment, env, link, async () => assignment);
    await execution.ended;
    if (problems.length > 0) throw problems[0];
  }

  const { ending } = run;
  const hasFailed = ending.status === "failed" || ending.code === "effect_unknown";
  const outcome =
    ending.status === "completed" ? { result: decode(ending.result) } : hasFailed ? { error: failure } : ending;
  return { ...seen, outcome, run };
}

/** A request that has left a dying process still lands, and the operator finds that it did. */
function withEffectsThatLand(agent) {
  const effectOf = (ctx) => (key, perform, options) =>
    ctx.effect(key, (effect) => perform({ ...effect, signal: new AbortController().signal }), options);
  return { ...agent, step: (state, ctx) => agent.step(state, { ...ctx, effect: effectOf(ctx) }) };
}
