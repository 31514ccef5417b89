import { agentsByName } from "../agent/define.ts";
import type { AgentRef, Awaitable } from "../agent/types.ts";
import { encode } from "../protocol/index.ts";
import { checkDuration, checkOptionNames } from "../support/checks.ts";
import { PausepointError } from "../support/errors.ts";
import { compare, examine, type Finding, findChangedChunks, findChangedKey } from "./compare.ts";
import type { Scenario } from "./simulation.ts";
import { runTrial, type SeenEffect } from "./trial.ts";

/**
 * An agent, or a function that makes one. The function is called again for each simulated worker process, so that
 * nothing in its closure survives a pause.
 */
export type AgentSource<Input = unknown, Result = unknown> =
  AgentRef<Input, Result> | (() => Awaitable<AgentRef<Input, Result>>);

export interface TestResumeOptions<Input> {
  input?: Input;
  /** The agents that it spawns. They are disturbed too. */
  children?: readonly AgentSource[];
  /** The bodies of the messages that are in its inbox from the start. */
  messages?: readonly unknown[];
  /** Puts the outside world back as it was. Called before each trial. */
  reset?(): unknown;
  /** Reads the outside world after each trial. It must give the same each time. */
  probe?(): unknown;
  /** Requests to these are never untracked writes. */
  ignoreHosts?: readonly string[];
  /** For each trial. Default 30 s. */
  timeoutMs?: number;
}

export interface ResumeReport<Result> {
  result: Result;
  /** The effects of the undisturbed run. */
  effects: SeenEffect[];
  /** How many trials with a pause, and with a crash, matched the undisturbed run. */
  pauses: number;
  crashes: number;
  /** What a server would warn of, though no trial ended differently. Absent if there is nothing. */
  warnings?: string[];
}

const OPTIONS = ["input", "children", "messages", "reset", "probe", "ignoreHosts", "timeoutMs"];

/**
 * Runs the agent undisturbed, then once with a pause and once with a crash at every operation, with no server.
 * Rejects, with a PausepointError that says where, at the first trial whose result, effects or probe differ.
 */
export async function testResume<Input, Result>(
  agent: AgentSource<Input, Result>,
  options: TestResumeOptions<NoInfer<Input>> = {},
): Promise<ResumeReport<Result>> {
  const scenario = scenarioOf(agent, options);
  const expected = await runTrial(scenario, options);
  throwIfFound("Undisturbed", examine(expected));
  const again = await runTrial(scenario, options);
  const unrepeatable = examine(again) ?? compare(expected, again);
  const hint = "On a second undisturbed run (is state kept outside the run, or is `reset` missing?)";
  throwIfFound(hint, unrepeatable && { ...unrepeatable, code: "not_repeatable" });

  const report = { result: expected.result as Result, effects: expected.effects, pauses: 0, crashes: 0 };
  const warnings = new Set<string>();
  for (const point of expected.points) {
    for (const disturbance of point.disturbances) {
      const trial = await runTrial(scenario, options, { point, disturbance });
      const finding =
        examine(trial) ??
        compare(expected, trial) ??
        findChangedKey([expected, again], trial) ??
        findChangedChunks([expected, again], trial);
      throwIfFound(
        `After a ${disturbance === "pause" ? "pause" : "crash"} ${(trial.disturbedAt ?? point).where}`,
        finding,
        trial.warnings,
      );
      for (const warning of trial.warnings) warnings.add(warning);
      if (trial.disturbedAt) report[disturbance === "pause" ? "pauses" : "crashes"]++;
    }
  }
  return warnings.size > 0 ? { ...report, warnings: [...warnings] } : report;
}

function scenarioOf(agent: AgentSource, options: TestResumeOptions<unknown>): Scenario {
  checkOptionNames("The options of testResume", options, OPTIONS);
  const { input, children = [], messages = [], ignoreHosts = [], timeoutMs = 30_000 } = options;
  checkDuration("timeoutMs", timeoutMs);
  const load = async (source: AgentSource) => (typeof source === "function" ? source() : source);
  return {
    loadAgents: async () => [...agentsByName(await Promise.all([agent, ...children].map(load))).values()],
    input: encode(input, { path: "input" }),
    messages: messages.map((body, index) => encode(body, { path: `messages[${index}]` })),
    ignoreHosts,
    timeoutMs,
  };
}

function throwIfFound(when: string, finding: Finding | undefined, warnings: string[] = []): void {
  if (finding) throw new PausepointError(finding.code, [`${when}, ${finding.message}`, ...warnings].join("\n  "));
}
