/** What the dashboard's pages ask about runs and holds. These answers change with the pages. */
import { z } from "zod";
import { count, diskTrouble, ms, time, uuid } from "@/lib/contract/shared/answers";
import { roles } from "@/lib/contract/shared/codes";
import { commaList, id, nothing } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";
import { drainCurve, laneWrites } from "./drain";
import { effect } from "./effects";
import { agent, attachedRuns, pausedInDoubt, repeatingRuns } from "./fleet";
import { hold, oneHold } from "./holds";
import { pause } from "./pauses";
import { doubt, runFilters, runSummary, statusCounts } from "./runs";

const holdBrief = hold.pick({
  id: true,
  scope: true,
  reason: true,
  source: true,
  locked: true,
  placedBy: true,
  createdAt: true,
});
export type HoldBrief = z.infer<typeof holdBrief>;

const doubts = z
  .object({ first: z.array(doubt), total: count })
  .describe(
    "What puts some runs in doubt, with each cause counted once: the first few, and how many there are in all.",
  );
export type Doubts = z.infer<typeof doubts>;

const overview = z.object({
  viewer: z
    .object({
      id: z.string(),
      role: z.enum(roles),
      roles: z.record(z.string(), z.enum(roles)),
      project: z.string(),
      projects: z.array(z.string()).describe("Those that they have a role in."),
    })
    .describe("Who asked, so that a page learns of a new role."),
  now: z.number().describe("The database's clock, in milliseconds."),
  counts: statusCounts.describe("Unfinished runs, counted by status."),
  attachedRuns,
  pausedInDoubt,
  holds: z
    .array(hold)
    .describe("The first few holds that stand: the overdue first, then the widest, then rules', then the newest."),
  standingHolds: count,
  agentsOfRuns: z.record(uuid, z.string()).describe("By run id, for the foremost and the newest holds on one run."),
  whyNotTheirs: z
    .record(uuid, z.string())
    .describe("By id, the standing holds that an operator in the viewer's place may not change."),
  repeatingRuns,
  restoredRuns: count.describe("Runs that are blocked until someone accepts a restore."),
  disk: diskTrouble.nullable().describe("Null unless the embedded database's disk is low or full."),
  attention: z
    .object({
      runs: z.array(runSummary),
      tripped: z.array(holdBrief).describe("Rules' holds that only a person will end."),
      forgotten: z.array(holdBrief),
      total: count,
    })
    .describe("The first few runs and holds that need a person, and how many there are in all."),
});
export type Overview = z.infer<typeof overview>;

const fleetSummary = z.object({
  counts: statusCounts.describe("The runs that match the filters, counted by status."),
  attachedRuns,
  pausedInDoubt,
  agents: z
    .array(
      agent
        .pick({ name: true, version: true, attached: true, attachedRuns: true, pausedInDoubt: true, workers: true })
        .extend({ counts: statusCounts, repeatingRuns }),
    )
    .describe("Every agent, whatever the filters, with its unfinished runs and connected workers."),
  hasRuns: z.boolean(),
});
export type FleetSummary = z.infer<typeof fleetSummary>;

const lane = z.object({
  run: runSummary,
  pause: pause.nullable().describe("The pause that this hold began or joined, which need not be the run's latest."),
  worker: z.object({ name: z.string(), lastSeenAt: time }).nullable(),
  usual: z
    .object({ p50Ms: ms, p95Ms: ms })
    .nullable()
    .describe("How long the effect that the run waits on has taken before."),
  ...laneWrites.shape,
});
export type Lane = z.infer<typeof lane>;

const holdProgress = z.object({
  hold: hold.describe("Like the rest, it is of this project alone."),
  whole: hold.optional().describe("Of a hold on all projects: the sum of the parts that the reader may see."),
  asOf: time.describe("When the hold and its curve were read."),
  curve: drainCurve.describe("Its `inDoubt` has only the doubts that are still open."),
  signalledAt: time.nullable().describe("When the last run acknowledged the signal."),
  drainedAt: time.nullable().describe("When the last run finished its drain."),
  unacknowledged: count,
  onlyAttached: z.boolean().describe("It has covered attached runs and no others, so its pause has only a drain."),
  doubts,
  lanes: z
    .array(lane)
    .describe("Runs that are still pausing, then the blocked, those in doubt, those over budget and the slowest."),
});
export type HoldProgress = z.infer<typeof holdProgress>;

const heldEffects = z.array(z.object({ agent: z.string(), effect }));

const resumePreview = z.object({
  starting: z
    .array(z.object({ agent: z.string(), count }))
    .describe("The runs that would start, because no other hold or blocker keeps them back."),
  first: z
    .object({ id: uuid, agent: z.string() })
    .nullable()
    .describe("The oldest run that a connected worker can take at once, to try before the rest."),
  effects: heldEffects.describe(
    "The first few effects that the resume would carry out, which are those of workers' runs.",
  ),
  effectCount: count.describe("How many such effects there are in all."),
  attached: z
    .object({ count, effects: heldEffects, effectCount: count })
    .describe(
      "The attached runs among the starting, and their held effects. Their agents have to ask for those again.",
    ),
  unloadable: z
    .array(z.object({ agent: z.string(), count, why: z.string() }))
    .describe("Starting runs that will have to wait, because no connected worker can load them."),
  doubts: doubts.describe("What is in doubt about the starting runs."),
  lifting: z.array(holdBrief).describe("Those of the holds to be released that still stand."),
  staying: z.object({
    count,
    groups: z
      .array(z.object({ count, hold: holdBrief.describe("The newest of their holds."), otherHolds: count }))
      .describe("The largest few groups of runs that have the same holds. No run is in two."),
  }),
  blocked: z.object({ count, runs: z.array(runSummary) }),
});
export type ResumePreview = z.infer<typeof resumePreview>;

export const dashboardOperations = {
  getOverview: {
    route: "GET /dashboard/overview",
    summary: "Get the counts, the holds and what needs attention",
    input: nothing,
    answer: overview,
    internal: true,
  },
  getFleetSummary: {
    route: "GET /dashboard/fleet",
    summary: "Count runs by status and agent",
    input: runFilters.pick({
      agent: true,
      kind: true,
      label: true,
      anyLabel: true,
      q: true,
      tool: true,
      repeating: true,
    }),
    answer: fleetSummary,
    internal: true,
  },
  getHoldProgress: {
    route: "GET /dashboard/holds/{holdId}",
    summary: "Get a hold and its slowest runs",
    input: oneHold,
    answer: holdProgress,
    internal: true,
  },
  previewResume: {
    route: "GET /dashboard/resume-preview",
    summary: "Say what a resume would start",
    input: z.object({ holdIds: commaList(id).default([]), runIds: commaList(id).optional() }),
    answer: resumePreview,
    internal: true,
  },
} satisfies Operations;
