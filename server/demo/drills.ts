import { drillSchedules } from "@/db/schema";
import type { FleetRun } from "@/examples/fleet";
import type { Job } from "@/lib/services/shared/job";

const GAP_MS = 3000;

type Step = [path: string, body: object];

function stepsFor(plan: FleetRun[], hasSchedules: boolean): Step[][] {
  const agents = [...new Set(plan.map(({ agent }) => agent))];
  const drill = (agent: string, kind: string, options = {}): Step[] => [
    ["/drills", { agent, kind, reason: "The demo drills each agent as it starts.", ...options }],
  ];
  const schedules = agents.map(
    (agent, index): Step => ["/drill-schedules", { agent, cadence: { every: "month", day: index + 1 } }],
  );
  return [
    // One agent is left without, for the page to point out.
    hasSchedules ? [] : schedules.filter((_, index) => agents[index] !== "approval"),
    ...agents.map((agent) => drill(agent, "synthetic", { outlastLeases: agent === "expiring-lease" })),
    drill("refunds", "live", { sampleSize: 2 }),
    ...agents
      .filter((agent) => ["researcher", "drifted-state"].includes(agent))
      .map((agent) => drill(agent, "restore")),
  ];
}

/** Runs real drills in the demo's first minute, through the API, so that the trust panel fills by itself. */
export function demoDrillsJob({ url, token }: { url: string; token: string }, plan: FleetRun[]): Job {
  let steps: Step[][] | undefined;
  return {
    name: "demo drills",
    everyMs: GAP_MS,
    async run({ db }) {
      steps ??= stepsFor(plan, (await db.orm.$count(drillSchedules)) > 0);
      for (const [path, body] of steps.shift() ?? []) {
        const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
        const response = await fetch(`${url}/api/v1${path}`, { method: "POST", headers, body: JSON.stringify(body) });
        if (!response.ok) throw new Error(`POST ${path} was refused: ${await response.text()}`);
      }
    },
  };
}
