/** What the routes for reviews and the history answer. */
import type { Drill } from "@/lib/domain/assurance/drills/types";
import type { ActorRef, Hold, Scope } from "@/sdk/src/protocol";
import type { CheckedFinding } from "./fix-check";
import { type FindingCode, type HoldReport, holdOutcomes } from "./report";

/** `none`: the figures and findings are there, but nobody has begun to write. */
export type ReviewStatus = "none" | "open" | "closed";

/** A change must name the `version` that it was made to, and is refused with `conflict` if that is not the latest. */
interface Versioned {
  version: number;
  editedBy: ActorRef | null;
}

export interface ReviewNote extends Versioned {
  id: string;
  /** The moment that it is pinned to. */
  at: string;
  text: string;
  createdBy: ActorRef;
  createdAt: string;
}

export interface ReviewAction extends Versioned {
  id: string;
  holdId: string;
  text: string;
  owner: string | null;
  /** Its page in the team's tracker. */
  link: string | null;
  doneAt: string | null;
  createdBy: ActorRef;
  createdAt: string;
}

/** A drill that was run to check the fix. */
export interface FixCheck {
  drillId: string;
  agent: string;
  kind: Drill["kind"];
  /** `passed` only if the drill passed, and so did each of `findings`. */
  status: Drill["status"];
  drillStatus: Drill["status"];
  /** The review's findings of this agent. Empty while the drill runs. */
  findings: CheckedFinding[];
  /** What it showed, once it has ended. */
  summary: string | null;
  startedBy: ActorRef;
  startedAt: string;
}

export interface Review extends HoldReport {
  status: ReviewStatus;
  openedAt: string | null;
  openedBy: ActorRef | null;
  closedAt: string | null;
  closedBy: ActorRef | null;
  summary: Versioned & { text: string };
  notes: ReviewNote[];
  actions: ReviewAction[];
  checks: FixCheck[];
}

export const historyOutcomes = [...holdOutcomes, "killed"] as const;
export type HistoryOutcome = (typeof historyOutcomes)[number];

/** One hold, or one command to kill. */
export interface HistoryRow {
  id: string;
  kind: "hold" | "kill";
  createdAt: string;
  /** Of a kill: the runs that it named. */
  scope: Scope;
  reason: string | null;
  source: Hold["source"];
  by: ActorRef;
  agents: string[];
  /** These three are null for a moment, until a new hold has its first report. */
  outcome: HistoryOutcome | null;
  runs: number | null;
  workLostMs: number | null;
  /** Null for a kill. */
  totalMs: number | null;
  budgetMs: number | null;
  /** One of its runs went over its own budget. */
  overBudget: boolean;
  releasedAt: string | null;
  findings: FindingCode[];
  review: ReviewStatus;
  /** The hold whose review tells of it: its own id, or for a kill the hold that its runs were under. */
  holdId: string | null;
}

/** What the history's filters offer. */
export interface HistoryChoices {
  agents: string[];
  people: string[];
}

export interface RecurringFinding {
  code: FindingCode;
  agent: string;
  holds: number;
  lastHoldId: string;
  lastAt: string;
}

export interface OpenReview {
  hold: HoldReport["hold"];
  openedAt: string;
  openedBy: ActorRef;
  findings: FindingCode[];
}

export interface FollowUps {
  /** The first of each list, and how many there are in all. */
  reviews: { items: OpenReview[]; total: number };
  actions: { items: (ReviewAction & { hold: HoldReport["hold"] })[]; total: number };
  /** Findings that one agent has had in two or more holds within `days`. */
  recurring: { items: RecurringFinding[]; days: number };
}
