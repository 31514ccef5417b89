/** The adapters of each release begin a run, are paused, and today's finish it from their state and journal. */
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { projectWith, recordedSdk, recordedVersions } from "@/test/compatibility/versions";
import { graphs } from "./scenarios/langgraph";
import { teams } from "./scenarios/openai-agents";
import { drive } from "./support/drive";
import { trial, withoutPausepoint } from "./support/faithful";
import { createOutside } from "./support/outside";

/** Between them they hold each kind of key, of journalled result and of state. */
const RESUMED = {
  langgraph: [
    "a model and its tools in a loop, with an error and an invalid input",
    "interrupts in turn, and a breakpoint",
    "a tool that asks, inside a subgraph",
    "a tool's Command, and a DeltaChannel",
  ].map((name) => [name, graphs[name]]),
  "openai-agents": [
    "several approvals at once, beside a tool that needs none",
    "handoffs in a circle, with a callback, a filter, guardrails and structured output",
  ].map((name) => [name, teams[name]]),
};

describe.each(recordedVersions())("a run that release %s paused", async (version) => {
  const dist = join(projectWith(recordedSdk(version)), "node_modules/pausepoint-sdk/dist");
  const old = {};
  for (const name of Object.keys(RESUMED)) Object.assign(old, await import(join(dist, name, "index.js")));

  /** Gives `undefined` once `only` is past the last point. */
  async function resumedFrom(only, scenario, expected, timing = "in order") {
    const scenarioOf = (execution) => (execution === 0 ? scenario.under(old) : scenario);
    const { disturbed } = await trial(scenario, expected, { timing, disturbance: "pause", only, scenarioOf });
    return disturbed[0];
  }

  // There is no time to try every point for every release.
  const stride = version === "0.1.0" ? 1 : 3;

  test.each(Object.values(RESUMED).flat())("resumes from its points: %s", async (_, scenario) => {
    const expected = await withoutPausepoint(scenario);
    let points = 0;
    while (await resumedFrom(points, scenario, expected)) points += stride;
    expect(points).toBeGreaterThan(5);
  });

  /** Pauses the old adapter at the first point that matches, and resumes with parallel branches the other way round. */
  async function pausedAt(point: RegExp, scenario) {
    for (let only = 0; ; only++) {
      const outside = createOutside(scenario);
      const load = (execution) => {
        outside.timing.reversed = execution > 0;
        return (execution === 0 ? scenario.under(old) : scenario).build(outside).adapted({ name: "agent" });
      };
      const { input } = scenario.build(outside);
      const { disturbed, outcome } = await drive({ load, input, outside, disturbance: "pause", only });
      expect(disturbed).toHaveLength(1);
      if (point.test(disturbed[0])) return { ...outside, outcome };
    }
  }

  const onlyInFirstRelease = test.runIf(version === "0.1.0");

  onlyInFirstRelease("between the answers to parallel branches, which it only numbered, asks them again", async () => {
    const { outcome, effects, questions } = await pausedAt(/"answer \(2\)"/, graphs["parallel branches that each ask"]);
    expect(outcome.result.notes).toEqual(["small: yes", "large: no"]);
    expect([effects, questions.length]).toEqual([["pay small"], 4]);
  });

  onlyInFirstRelease("after an agent as a tool stopped for an approval, which it lost, is refused", async () => {
    const scenario = teams["an agent as a tool that pays, and then needs two approvals in turn"];
    const { outcome, effects } = await pausedAt(/the end of the effect "inner/, scenario);
    expect(outcome.error).toMatch(/The agent behind inner stopped for an approval/);
    expect(effects).toEqual(["pay first"]);
  });
});
