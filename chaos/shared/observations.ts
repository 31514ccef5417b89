import type { Verdict } from "@/lib/contract/assurance/codes";
import type { Hold, RunSummary, Scope } from "@/sdk/src/protocol";
import type { Input } from "./workload";

export interface StartedRun {
  /** The run of a drilled or an attached agent has none. */
  input?: Input;
  team: string;
  /** The ids of the messages that it was sent, in order. Each one's body is its place in that order. */
  messageIds: string[];
  killAsked: boolean;
}

/** When an operator read something. A name that ends in `On` is on the wall clock, and one in `At` on the monotonic. */
export interface Reading {
  askedOn: number;
  seenOn: number;
  seenAt: number;
  /** The last event that had been streamed before the question, and so had certainly committed. */
  afterEventId: number;
}

/** A run as the API showed it. */
export interface Sighting extends Reading, Pick<RunSummary, "id" | "status" | "holdIds" | "overdue" | "doubts"> {
  /** When its open pause was requested, on the wall clock. */
  pausingSince: number | undefined;
  isClean: boolean;
}

export type HoldSighting = Reading & Pick<Hold, "requestedAt" | "createdAt" | "stoppedAt" | "inDoubt">;

export interface PlacedHold {
  scope: Scope;
  /** Of its request, unless that was first sent past the proxy, or a rule placed it. */
  idempotencyKey: string | null;
  acknowledgedAt: number;
  releaseAskedAt: number;
  /** The answer to the request, and then each later look before the release. */
  sightings: HoldSighting[];
}

export interface VerdictSighting extends Reading {
  agent: string;
  verdict: Verdict;
}

/** Whether a replica took Pauses again after a fault of the database. */
export interface Probe {
  replica: string;
  after: string;
  gotThrough: boolean;
  waitedMs: number;
}

/** What the operators did and were told. */
export interface Observations {
  runs: Map<string, StartedRun>;
  holds: Map<string, PlacedHold>;
  sightings: Sighting[];
  verdicts: VerdictSighting[];
  probes: Probe[];
}
