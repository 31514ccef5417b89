import { roundOfFaults } from "./faults";
import type { Plan } from "./run";

export const plans = {
  short: {
    replicas: 2,
    workers: 4,
    runs: 12,
    ponderingRuns: 18,
    attachedRuns: 3,
    drilledAgents: 1,
    round: roundOfFaults(1),
    faults: roundOfFaults(1).length,
    pauses: 50,
  },
  long: {
    replicas: 3,
    workers: 6,
    runs: 80,
    ponderingRuns: 40,
    attachedRuns: 12,
    drilledAgents: 8,
    round: roundOfFaults(3),
    faults: 1000,
    pauses: 10_000,
  },
} satisfies Record<string, Omit<Plan, "seed" | "python">>;
