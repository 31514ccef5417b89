"use client";

import { useQuery } from "@tanstack/react-query";
import { Server } from "lucide-react";
import { Badge } from "@/components/shared/ui/badge";
import { Link } from "@/components/shared/ui/link";
import { EmptyState, Loaded } from "@/components/shared/ui/states";
import { Table, Td, Th, Tr } from "@/components/shared/ui/table";
import { Ago } from "@/components/shared/ui/time";
import type { Tone } from "@/components/shared/ui/tone";
import { workersQuery } from "@/lib/client/engine/queries";
import { useIsStale } from "@/lib/client/shared/live/provider";
import type { WorkerView } from "@/lib/contract/engine/fleet";
import { takesRuns } from "@/lib/domain/engine/model/workers";
import { formatCount } from "@/lib/domain/shared/format";
import { DrainButton } from "./drain-button";

function stateOf({ status, draining, accepting, runs }: WorkerView): [string, Tone] {
  if (status === "lost") return ["Lost", "bad"];
  if (status === "left") return ["Left", "neutral"];
  if (draining) return runs > 0 ? ["Draining", "warn"] : ["Drained", "held"];
  return accepting ? ["Connected", "good"] : ["Stopping", "warn"];
}

/** All workers, or those of one agent. */
export function WorkerTable({ agent }: { agent?: string }) {
  const isStale = useIsStale();
  return (
    <Loaded query={useQuery(workersQuery(agent))}>
      {({ items }) => {
        if (items.length === 0) {
          return (
            <EmptyState icon={<Server />} title="No workers">
              A worker is a process of yours that calls createWorker. It appears here once it has started.
            </EmptyState>
          );
        }
        const isSoleWorker = (worker: WorkerView, name: string) =>
          !items.some(
            (other) => other !== worker && takesRuns(other) && other.agents.some((each) => each.name === name),
          );
        const agentsOf = ({ agents }: WorkerView) =>
          agents
            .filter(({ name }) => agent === undefined || name === agent)
            .toSorted((a, b) => a.name.localeCompare(b.name, "en"));
        return (
          <Table label="Workers">
            <thead>
              <tr>
                <Th>Worker</Th>
                <Th>State</Th>
                <Th className="max-md:hidden">{agent ? "Version" : "Agents"}</Th>
                <Th className="max-sm:hidden">{agent ? "Runs of all agents" : "Runs"}</Th>
                <Th className="w-28 max-sm:hidden">Last contact</Th>
                <Th className="w-20">
                  <span className="sr-only">Controls</span>
                </Th>
              </tr>
            </thead>
            <tbody>
              {items.map((worker) => {
                const [state, tone] = stateOf(worker);
                const isConnected = worker.status === "connected";
                const load = `${formatCount(worker.runs)} of ${formatCount(worker.concurrency)}`;
                return (
                  <Tr key={worker.id}>
                    <Td className="wrap-anywhere sm:min-w-36">
                      <span className="font-medium">{worker.name}</span>{" "}
                      {worker.build && <span className="block font-mono text-ink-faint text-xs">{worker.build}</span>}
                      <span className="block text-ink-faint text-xs sm:hidden">
                        {isConnected && `${load} runs, `}
                        <Ago at={worker.lastSeenAt} />
                      </span>
                    </Td>
                    <Td>
                      {isStale && isConnected ? (
                        <Badge>Was {state.toLowerCase()}</Badge>
                      ) : (
                        <Badge tone={tone}>{state}</Badge>
                      )}
                    </Td>
                    <Td className="max-md:hidden">
                      <span className="flex flex-wrap gap-x-3">
                        {agentsOf(worker).map(({ name, version }) =>
                          agent ? (
                            `v${version}`
                          ) : (
                            <Link
                              key={name}
                              href={`/agents/${name}`}
                              className="leading-6 underline-offset-2 hover:underline"
                            >
                              {name} <span className="text-ink-faint">v{version}</span>
                            </Link>
                          ),
                        )}
                      </span>
                    </Td>
                    <Td className="whitespace-nowrap text-ink-soft max-sm:hidden">{isConnected ? load : "None"}</Td>
                    <Td className="text-ink-soft max-sm:hidden">
                      <Ago at={worker.lastSeenAt} />
                    </Td>
                    <Td className="text-right">
                      {isConnected && (
                        <DrainButton
                          worker={worker}
                          stranded={agentsOf(worker).flatMap(({ name }) => (isSoleWorker(worker, name) ? name : []))}
                        />
                      )}
                    </Td>
                  </Tr>
                );
              })}
            </tbody>
          </Table>
        );
      }}
    </Loaded>
  );
}
