/** Agents, their workers, and the settings of the whole fleet. */

import { z } from "zod";
import { count, ms, pageOf, spread, time, uuid } from "@/lib/contract/shared/answers";
import { agentName, durationMs, expected, id, nothing, optionalReason } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";
import { statusCounts } from "./runs";
import { agentSettings, agentSettingsInput } from "./settings";

export const pausedInDoubt = count.describe("How many of the paused runs have a stop that is in doubt.");

export const repeatingRuns = count.describe("Running runs that are repeating themselves.");

export const attachedRuns = statusCounts.describe("Those of the unfinished runs that are attached, counted by status.");

export const agent = z
  .object({
    name: z.string(),
    version: count.nullable().describe("The newest version that workers have declared. Null if none ever has."),
    attached: z.boolean().describe("It has had an attached run."),
    settings: agentSettings.describe("In force: the defaults, then what the agent declares, then `overrides`."),
    overrides: agentSettings.partial(),
    runs: statusCounts.describe("Its unfinished runs, counted by status."),
    attachedRuns,
    pausedInDoubt,
    repeatingRuns,
    workers: count.describe("How many workers that offer it are connected now."),
    connected: z.array(z.object({ version: count, build: z.string().nullable(), workers: count })),
    lastSeenAt: time.nullable().describe("When one of its workers or attached runs was last heard from."),
  })
  .meta({ id: "Agent" });
export type AgentView = z.infer<typeof agent>;

const agentDetail = agent.extend({
  defaults: agentSettings.describe("What is in force where nothing is overridden."),
  secrets: z.array(z.string()),
  finishedRuns: statusCounts.describe("Those of its latest 1,000 runs that have finished, counted by status."),
  gaps: spread.nullable().describe("The longest stretch of unsaved work in each of its latest steps."),
  effects: z
    .array(spread.extend({ key: z.string() }))
    .describe(
      "Its latest effects that succeeded, the slowest first. They are grouped by label, or by key if that gathers as many, and `key` is the one that was used.",
    ),
  effectsSampled: count,
});
export type AgentDetail = z.infer<typeof agentDetail>;

export const worker = z
  .object({
    id: uuid,
    name: z.string(),
    build: z.string().nullable(),
    concurrency: count,
    status: z.enum(["connected", "left", "lost"]),
    accepting: z.boolean().describe("The worker itself asks for runs."),
    draining: z.boolean().describe("An operator has ordered that it be given no runs."),
    agents: z.array(z.object({ name: z.string(), version: count })),
    runs: count.describe("How many runs it owns now."),
    firstSeenAt: time,
    lastSeenAt: time,
  })
  .meta({ id: "Worker" });
export type WorkerView = z.infer<typeof worker>;

export const fleetSettings = z.object({ targetMs: ms });

const { budget, overrun, gapWarnMs, resumeTimeoutMs } = agentSettingsInput.shape;

export const fleetOperations = {
  listAgents: { route: "GET /agents", summary: "List agents, by name", input: nothing, answer: pageOf(agent) },
  getAgent: {
    route: "GET /agents/{agent}",
    summary: "Get an agent, with its checkpoint gaps and effect durations",
    input: z.object({ agent: agentName }),
    answer: agentDetail,
  },
  configureAgent: {
    route: "PATCH /agents/{agent}",
    summary: "Change an agent's budget and policies",
    input: z.strictObject({
      agent: agentName,
      budget: budget.nullish(),
      overrun: overrun.nullish(),
      gapWarnMs: gapWarnMs.nullish(),
      resumeTimeoutMs: resumeTimeoutMs.nullish(),
      expected: expected(agentSettingsInput.shape),
      reason: optionalReason,
    }),
    answer: agentSettings,
  },
  listWorkers: {
    route: "GET /workers",
    summary: "List connected workers, then the last 20 to have gone",
    input: z.object({ agent: agentName.optional() }),
    answer: pageOf(worker),
  },
  drainWorker: {
    route: "POST /workers/{workerId}/drain",
    summary: "Drain a worker, or put it back",
    input: z.strictObject({ workerId: id, draining: z.boolean().default(true) }),
    answer: z.object({ workerId: uuid, draining: z.boolean() }),
  },
  getFleet: { route: "GET /fleet", summary: "Get the fleet's target", input: nothing, answer: fleetSettings },
  configureFleet: {
    route: "PATCH /fleet",
    summary: "Change the fleet's target",
    input: z.strictObject({
      targetMs: durationMs.min(100),
      expected: expected(fleetSettings.shape),
      reason: optionalReason,
    }),
    answer: fleetSettings,
  },
  downloadSdk: {
    route: "GET /sdk.tgz",
    summary: "Download the SDK that matches this server, for `npm install`",
    input: nothing,
    answer: z.string().meta({ format: "binary", description: "An npm tarball." }),
    contentType: "application/gzip",
  },
  downloadPythonSdk: {
    route: "GET /python-sdk.tar.gz",
    summary: "Download the Python SDK that matches this server, for `pip install`",
    input: nothing,
    answer: z.string().meta({ format: "binary", description: "A source archive." }),
    contentType: "application/gzip",
  },
  downloadAttach: {
    route: "GET /attach.tgz",
    summary: "Download the MCP gateway and the hooks that match this server, for `npm install`",
    input: nothing,
    answer: z.string().meta({ format: "binary", description: "An npm tarball." }),
    contentType: "application/gzip",
  },
} satisfies Operations;
