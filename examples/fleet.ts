import type { Labels } from "pausepoint/sdk";

export interface FleetRun {
  agent: string;
  input: unknown;
  labels: Labels;
}

const HEALTHY: FleetRun[] = [
  // It starts first, so that a visitor sees it caught within the first minute even on a slow machine.
  { agent: "runaway", input: { customer: "Harbour Lane Bakery" }, labels: { team: "sales" } },
  { agent: "refunds", input: { orders: 15, firstOrder: 1001 }, labels: { team: "billing", region: "eu" } },
  { agent: "refunds", input: { orders: 18, firstOrder: 2001 }, labels: { team: "billing", region: "us" } },
  { agent: "refunds", input: { orders: 13, firstOrder: 3001 }, labels: { team: "billing", region: "apac" } },
  { agent: "reminders", input: { invoices: 22 }, labels: { team: "billing" } },
  { agent: "researcher", input: { topic: "heat pumps" }, labels: { team: "research" } },
  { agent: "researcher", input: { topic: "container shipping", rounds: 4 }, labels: { team: "research" } },
  { agent: "researcher", input: { topic: "battery recycling" }, labels: { team: "research" } },
  { agent: "migration", input: { table: "customers", batches: 10 }, labels: { team: "data", region: "eu" } },
  { agent: "migration", input: { table: "invoices", batches: 12 }, labels: { team: "data", region: "us" } },
  { agent: "watcher", input: {}, labels: { team: "data" } },
  { agent: "exporter", input: {}, labels: { team: "data" } },
  { agent: "approval", input: { question: "May I close 14 stale tickets?" }, labels: { team: "support" } },
  // The demo starts another run whenever one ends, so these become the turns of one conversation.
  {
    agent: "support-chat",
    input: { message: "Any news of my parcel?" },
    labels: { team: "support", conversation: "case-4711" },
  },
];

const FAULTY: FleetRun[] = [
  { agent: "coarse-checkpoints", input: {}, labels: { team: "faults" } },
  { agent: "untested-resume", input: { invoices: 10 }, labels: { team: "faults" } },
  { agent: "drifted-state", input: { items: 20 }, labels: { team: "faults" } },
  { agent: "late-write", input: { exports: 3 }, labels: { team: "faults" } },
  { agent: "caught-timeout", input: {}, labels: { team: "faults" } },
  { agent: "double-message", input: { turns: 6 }, labels: { team: "faults" } },
  { agent: "expiring-lease", input: { seats: 12 }, labels: { team: "faults" } },
  { agent: "stuck-job", input: {}, labels: { team: "faults" } },
  { agent: "wrong-amount", input: {}, labels: { team: "faults" } },
];

/** Its agent is in python/restock.py, so the demo starts it only where it finds Python. */
export const pythonRun: FleetRun = { agent: "restock", input: { products: 18 }, labels: { team: "purchasing" } };

/** The runs that the demo starts. Most last about a minute. */
export function fleet({ faults = false }: { faults?: boolean } = {}): FleetRun[] {
  return faults ? [...HEALTHY, ...FAULTY] : HEALTHY;
}
