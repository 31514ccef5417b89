import type { AgentSettings } from "@/sdk/src/protocol";
import type { AgentRecord, HoldRecord } from "./records";

/** All that the rules know of anything outside one run, as read at one moment. */
export interface World {
  now: number;
  /** Those not yet released, oldest first. */
  holds: HoldRecord[];
  targetMs: number;
  agents: AgentRecord[];
  settingsOf(agent: string): AgentSettings;
}
