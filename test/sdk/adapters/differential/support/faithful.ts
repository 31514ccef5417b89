/**
 * The differential test: what a framework does without Pausepoint is the right result, and an adapter must give the
 * same result, model requests and effects however its run is disturbed.
 */
import { inspect } from "node:util";
import { expect, test } from "vitest";
import { drive } from "./drive";
import { withoutSerials } from "./model";
import { createOutside, type Outside, type OutsideOptions } from "./outside";

export interface Scenario extends OutsideOptions {
  /** Called anew for each execution. `plain` runs the agent without Pausepoint, and puts questions to `outside.ask`. */
  build(outside: Outside): { input: unknown; plain(): Promise<unknown>; adapted(options: object): unknown };
  /** What happens without Pausepoint, in any order. This and the next two keep a scenario from testing nothing. */
  effects: string[];
  result?: unknown;
  /** Set if the agent throws. The run must then fail with the same message. */
  error?: RegExp;
}

const DISTURBANCES = ["pause", "crash", "crash_once_stored"] as const;
/** Each says, by the number of an execution, whether parallel branches are answered in reverse. */
const TIMINGS = {
  "in order": () => false,
  reversed: () => true,
  "in order at first, and then the other way each time": (execution) => execution % 2 === 1,
  "reversed at first, and then the other way each time": (execution) => execution % 2 === 0,
};
/**
 * One run that is disturbed at each of its points costs far less than a run for each point. This setting adds those
 * runs, which also say exactly where a fault lies.
 */
const EACH_POINT_ALONE = process.env.EACH_POINT_ALONE === "1";

export function faithful(name: string, scenario: Scenario) {
  test(name, () => compare(scenario), EACH_POINT_ALONE ? 900_000 : undefined);
}

export async function compare(scenario: Scenario) {
  const expected = await withoutPausepoint(scenario);
  const calm = await trial(scenario, expected, { timing: "in order" });
  const [, reversed, ...alternating] = Object.keys(TIMINGS);
  if (calm.hasRaced) await trial(scenario, expected, { timing: reversed });
  for (const disturbance of DISTURBANCES) {
    if (disturbance === "crash_once_stored" && expected.effects.length === 0) continue;
    // A crash leaves much the same journal as a pause does, so between them they try both ways of alternating.
    const timings = EACH_POINT_ALONE ? alternating : [alternating[disturbance === "crash" ? 1 : 0]];
    for (const timing of calm.hasRaced ? timings : ["in order"]) {
      const plan = { timing, disturbance, mostCalls: calm.callsStored };
      const { points } = await trial(scenario, expected, plan);
      if (disturbance === "crash") expect(points.size).toBeGreaterThan(1);
      if (EACH_POINT_ALONE)
        for (let only = 0; only < points.size; only++) await trial(scenario, expected, { ...plan, only });
    }
  }
}

export async function withoutPausepoint(scenario: Scenario) {
  const outside = createOutside(scenario);
  const outcome = await scenario
    .build(outside)
    .plain()
    .then(
      (result) => ({ result }),
      (error) => (scenario.error ? { error: error.message } : Promise.reject(error)),
    );
  const seen = observed(outcome, outside);
  expect(seen.effects, "the effects without Pausepoint").toEqual(scenario.effects.toSorted());
  if (scenario.error) expect(outcome.error, "the error without Pausepoint").toMatch(scenario.error);
  if ("result" in scenario) expect(outcome.result, "the result without Pausepoint").toEqual(scenario.result);
  return seen;
}

/** Runs the scenario under its adapter once, and holds it to `expected`. */
export async function trial(scenario: Scenario, expected, { timing, mostCalls = Infinity, scenarioOf, ...plan }) {
  const outside = createOutside(scenario);
  const load = (execution) => {
    outside.timing.reversed = TIMINGS[timing](execution);
    const { adapted } = (scenarioOf?.(execution) ?? scenario).build(outside);
    return adapted({ name: "agent", retry: { attempts: 1 } });
  };
  const end = await drive({ ...plan, load, outside, input: scenario.build(outside).input });
  const where = plan.only === undefined ? "at every point" : end.disturbed[0];
  const when = `${plan.disturbance ? `with a ${plan.disturbance} ${where}` : "undisturbed"}, ${timing}`;
  const { outcome, effects, requests, questions } = observed(end.outcome, outside);

  expect(outcome, `the outcome, ${when}`).toEqual(expected.outcome);
  expect(effects, `the effects, ${when}`).toEqual(expected.effects);
  expect(questions, `the number of questions, ${when}`).toBe(expected.questions);
  expect(distinct(requests), `the model's requests, ${when}`).toEqual(distinct(expected.requests));
  // Only a request that was cut short may be made again.
  const cutShort = end.callsBegun - end.callsStored;
  expect(requests.length, `the number of requests, ${when}`).toBeGreaterThanOrEqual(expected.requests.length);
  expect(requests.length, `the number of requests, ${when}`).toBeLessThanOrEqual(expected.requests.length + cutShort);
  expect(end.callsStored, `the number of journalled calls, ${when}`).toBeLessThanOrEqual(mostCalls);
  return { ...end, hasRaced: outside.timing.hasRaced };
}

const distinct = (requests: string[]) => [...new Set(requests)].sort().map((body) => JSON.parse(body));

/** The outcome is compared as text that shows each value's type, and not the order of an object's keys. */
function observed(outcome, { effects, requests, questions }: Outside) {
  const everything = { depth: null, maxArrayLength: null, maxStringLength: null, sorted: true, compact: false };
  return {
    outcome: withoutSerials(inspect(outcome, everything)),
    effects: effects.toSorted(),
    requests,
    questions: questions.length,
  };
}
