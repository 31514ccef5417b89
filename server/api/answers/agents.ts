import { z } from "zod";
import type { AgentDetail, AgentView, WorkerView } from "@/lib/domain/engine/views/fleet";
import { agentSettings, count, describes, ms, time, uuid } from "./common";
import { runStatus } from "./runs";

const runCounts = z.record(z.string(), count).describe(`By status: ${runStatus.options.join(", ")}`) as z.ZodType<
  AgentView["runs"]
>;

export const spread = z.object({ count, p50Ms: ms, p95Ms: ms, maxMs: ms });

export const agent = describes<AgentView>()(
  z
    .object({
      name: z.string(),
      version: count.nullable().describe("The newest that workers have declared"),
      settings: agentSettings.describe("In force: the defaults, then what the agent declares, then `overrides`"),
      overrides: agentSettings.partial(),
      runs: runCounts,
      pausedInDoubt: count.describe("Those of its paused runs whose stop is in doubt"),
      workers: count,
      connected: z.array(z.object({ version: count, build: z.string().nullable(), workers: count })),
      lastSeenAt: time.nullable(),
    })
    .meta({ id: "Agent" }),
);

export const agentDetail = describes<AgentDetail>()(
  z.object({
    ...agent.shape,
    defaults: agentSettings,
    secrets: z.array(z.string()),
    finishedRuns: runCounts,
    gaps: spread.nullable(),
    effects: z.array(spread.extend({ key: z.string() })),
    effectsSampled: count,
  }),
);

export const worker = describes<WorkerView>()(
  z
    .object({
      id: uuid,
      name: z.string(),
      build: z.string().nullable(),
      concurrency: count,
      status: z.enum(["connected", "left", "lost"]),
      accepting: z.boolean(),
      draining: z.boolean(),
      agents: z.array(z.object({ name: z.string(), version: count })),
      runs: count,
      firstSeenAt: time,
      lastSeenAt: time,
    })
    .meta({ id: "Worker" }),
);

export const fleet = z.object({ targetMs: ms });
