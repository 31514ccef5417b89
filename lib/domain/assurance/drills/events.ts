import type { CheckCode, DrillKind, DrillStatus, DrillTrigger } from "./types";

// Drills write to the engine's event log. They add their types from here, so that the engine need not know them.
declare module "@/lib/domain/engine/model/events" {
  interface EventData {
    "drill.started": { drillId: string; agent: string; kind: DrillKind; trigger: DrillTrigger };
    /** A missed drill has only this event, because it never started. */
    "drill.finished": {
      drillId: string;
      agent: string;
      kind: DrillKind;
      status: Exclude<DrillStatus, "running">;
      summary: string;
      failedChecks: CheckCode[];
      /** This was the last attempt at a scheduled drill, and every attempt was inconclusive. */
      givenUp?: boolean;
    };
  }
}
