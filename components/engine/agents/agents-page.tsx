"use client";

import { useQuery } from "@tanstack/react-query";
import { Bot, Plug } from "lucide-react";
import { PauseButton } from "@/components/engine/controls/pause-button";
import { AttachedMark } from "@/components/engine/status/attached-mark";
import { ButtonLink, Link } from "@/components/shared/ui/link";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Card } from "@/components/shared/ui/section";
import { EmptyState, Loaded } from "@/components/shared/ui/states";
import { Table, Td, Th, Tr } from "@/components/shared/ui/table";
import { Ago } from "@/components/shared/ui/time";
import { agentListQuery } from "@/lib/client/engine/queries";
import type { AgentView } from "@/lib/contract/engine/fleet";
import { totalOf } from "@/lib/domain/engine/model/budget";
import { isOnlyAttached } from "@/lib/domain/engine/views/dashboard";
import { formatDuration } from "@/lib/domain/shared/format";
import { Connected, RunCounts } from "./agent-facts";
import { FleetTarget } from "./fleet-target";

export function AgentsPage() {
  return (
    <Page>
      <PageHeader
        title="Agents"
        description="Each agent, the versions of it that connected workers run, and its pause budget."
        actions={
          <>
            <ButtonLink href="/connect" variant="ghost">
              <Plug aria-hidden />
              Connect an agent
            </ButtonLink>
            <FleetTarget />
          </>
        }
      />
      <Card>
        <Loaded query={useQuery(agentListQuery)}>
          {({ items }) =>
            items.length > 0 ? (
              <AgentTable agents={items} />
            ) : (
              <EmptyState
                icon={<Bot />}
                title="No agents yet"
                action={<ButtonLink href="/connect">Connect an agent</ButtonLink>}
              >
                An agent appears here as soon as a worker that runs it connects, or it attaches.
              </EmptyState>
            )
          }
        </Loaded>
      </Card>
    </Page>
  );
}

function AgentTable({ agents }: { agents: AgentView[] }) {
  return (
    <Table label="Agents" className="md:table-fixed">
      <thead>
        <tr>
          <Th>Agent</Th>
          <Th className="md:w-[24%]">Unfinished runs</Th>
          <Th className="max-md:hidden md:w-[22%]">Connected versions</Th>
          <Th className="w-28 max-lg:hidden">Last contact</Th>
          <Th className="w-36 max-lg:hidden">Pause budget</Th>
          <Th className="w-24">
            <span className="sr-only">Controls</span>
          </Th>
        </tr>
      </thead>
      <tbody>
        {agents.map((agent) => (
          <Tr key={agent.name}>
            <Td>
              <Link
                href={`/agents/${agent.name}`}
                className="wrap-anywhere font-medium underline-offset-2 hover:underline"
              >
                {agent.name}
              </Link>{" "}
              {agent.attached && <AttachedMark />}
              {agent.workers === 0 && !isOnlyAttached(agent) && (
                <span className="block text-ink-faint text-xs md:hidden">No worker</span>
              )}
            </Td>
            <Td>
              <RunCounts
                agent={agent.name}
                counts={agent.runs}
                pausedInDoubt={agent.pausedInDoubt}
                repeating={agent.repeatingRuns}
              />
            </Td>
            <Td className="max-md:hidden">
              <Connected agent={agent} />
            </Td>
            <Td className="text-ink-soft max-lg:hidden">
              {agent.lastSeenAt ? <Ago at={agent.lastSeenAt} /> : "Never"}
            </Td>
            <Td className="text-ink-soft max-lg:hidden">
              {formatDuration(totalOf(agent.settings.budget))}
              {agent.settings.overrun === "abort" && (isOnlyAttached(agent) ? ", then stops waiting" : ", then aborts")}
            </Td>
            <Td className="text-right">
              <PauseButton scope={{ agent: agent.name }} size="sm" aria-label={`Pause ${agent.name}`} />
            </Td>
          </Tr>
        ))}
      </tbody>
    </Table>
  );
}
