"use client";

import { useQuery } from "@tanstack/react-query";
import { HoldEffectButton } from "@/components/engine/controls/hold-effect-button";
import { PauseButton } from "@/components/engine/controls/pause-button";
import { AttachedMark } from "@/components/engine/status/attached-mark";
import { AgentUsage } from "@/components/engine/usage/agent-usage";
import { WorkerTable } from "@/components/engine/workers/worker-table";
import { Badge } from "@/components/shared/ui/badge";
import { Fact, Facts } from "@/components/shared/ui/facts";
import { ButtonLink } from "@/components/shared/ui/link";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Card, Section } from "@/components/shared/ui/section";
import { Loaded } from "@/components/shared/ui/states";
import { Ago } from "@/components/shared/ui/time";
import { agentQuery } from "@/lib/client/engine/queries";
import type { AgentDetail } from "@/lib/contract/engine/fleet";
import { withParams } from "@/lib/contract/request";
import { attachedWords } from "@/lib/domain/engine/views/attached-words";
import { isOnlyAttached } from "@/lib/domain/engine/views/dashboard";
import { Connected, RunCounts } from "./agent-facts";
import { EffectsSection, GapsSection } from "./samples";
import { SettingsSection } from "./settings-section";

export function AgentPage({ name }: { name: string }) {
  return (
    <Page>
      <Loaded query={useQuery(agentQuery(name))}>{(agent) => <Agent agent={agent} />}</Loaded>
    </Page>
  );
}

function Agent({ agent }: { agent: AgentDetail }) {
  const { name, version, secrets, lastSeenAt, attached } = agent;
  const hasWorkers = !isOnlyAttached(agent);
  return (
    <>
      <PageHeader
        parent={{ href: "/agents", label: "Agents" }}
        title={name}
        status={
          <>
            {version !== null && <Badge>v{version}</Badge>}
            {attached && <AttachedMark />}
          </>
        }
        description={
          attached &&
          (hasWorkers
            ? "Some of its runs are attached. A pause stops only the tools of those, and they have no checkpoints."
            : attachedWords.whatItIs)
        }
        actions={
          <>
            <ButtonLink href={`/trust/${name}`}>See its trust</ButtonLink>
            <ButtonLink href={withParams("/", { agent: name })}>See its runs</ButtonLink>
            <HoldEffectButton agent={name} />
            <PauseButton scope={{ agent: name }} variant="primary">
              Pause agent
            </PauseButton>
          </>
        }
      />
      <Card className="p-4">
        <Facts className="grid-cols-2! lg:grid-cols-5!">
          <Fact label="Unfinished runs">
            <RunCounts
              agent={name}
              counts={agent.runs}
              pausedInDoubt={agent.pausedInDoubt}
              repeating={agent.repeatingRuns}
            />
          </Fact>
          <Fact label="Finished, of the latest 1,000">
            <RunCounts agent={name} counts={agent.finishedRuns} />
          </Fact>
          {hasWorkers && (
            <Fact label="Connected versions">
              <Connected agent={agent} />
            </Fact>
          )}
          <Fact label="Last contact">{lastSeenAt ? <Ago at={lastSeenAt} /> : "Never"}</Fact>
          {hasWorkers && <Fact label="Secret fields">{secrets.join(", ") || "None declared"}</Fact>}
        </Facts>
      </Card>
      <AgentUsage agent={name} />
      <div className="grid items-start gap-4 lg:grid-cols-[minmax(0,1fr)_24rem]">
        <div className="flex min-w-0 flex-col gap-4">
          {hasWorkers && <GapsSection agent={agent} />}
          <EffectsSection agent={agent} />
          {hasWorkers && (
            <Section title="Workers" flush>
              <WorkerTable agent={name} />
            </Section>
          )}
        </div>
        <SettingsSection agent={agent} />
      </div>
    </>
  );
}
