import type { CheckCode, DrillKind, DrillStatus, DrillTrigger } from "./types";

// Drills write to the engine's event log. They add their types from here, so that the engine need not know them.
declare module "@/lib/domain/engine/model/events" {
  interface EventData {
    "drill.started": { drillId: string; agent: string; kind: DrillKind; trigger: DrillTrigger };
    /** A missed drill has this event alone. */
    "drill.finished": {
      drillId: string;
      agent: string;
      kind: DrillKind;
      status: Exclude<DrillStatus, "running">;
      summary: string;
      failedChecks: CheckCode[];
      /** It was the last attempt at a scheduled drill, and none proved anything. */
      givenUp?: boolean;
    };
  }
}
