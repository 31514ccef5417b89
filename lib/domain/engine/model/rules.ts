/** What is stored of the operators' rules. */
import type { ActorRef, Rule, RuleCondition, Scope, Trip } from "@/sdk/src/protocol";
import type { TripMark } from "./meter";

export interface RuleRecord {
  id: string;
  name: string;
  scope: Scope;
  when: RuleCondition;
  mode: Rule["mode"];
  /** Names what the rule has counted so far. An edit that changes what it counts gives it a new one, and a fresh start. */
  meterId: string;
  problem: string | null;
  createdBy: ActorRef;
  createdAt: number;
  updatedAt: number;
}

/** The tools that a rule on repeats lets repeat, in its scope. */
export interface Exemption {
  scope: RuleRecord["scope"];
  except: string[];
}

/** One time that a rule's limit was reached. Its hold, if it places one, gets the same id. */
export interface TripRecord extends Omit<Trip, "createdAt" | "resumed" | "isNameShared" | "ruleNow"> {
  meterId: string;
  createdAt: number;
  /** Its hold has yet to be placed. Meanwhile the trip itself holds the effects in its scope. */
  pending: boolean;
  /** What the operator changed on resuming. */
  remedy: "limit" | "exempt" | null;
}

/** What a shared limit has counted lately. */
export interface RuleWindow {
  meterId: string;
  /** Oldest first. A slot counts in full until its latest addition is older than the rule's `windowMs`. */
  slots: [latestAt: number, amount: number][];
  mark: TripMark | null;
}
