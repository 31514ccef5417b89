"use client";

import { useQuery } from "@tanstack/react-query";
import { ShieldQuestion } from "lucide-react";
import { RunDrillButton } from "@/components/assurance/drills/shared/run-drill-button";
import { ButtonLink, TextLink } from "@/components/shared/ui/link";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Card } from "@/components/shared/ui/section";
import { EmptyState, Loaded } from "@/components/shared/ui/states";
import { trustQuery } from "@/lib/client/assurance/queries";
import { type Verdict, verdicts } from "@/lib/contract/assurance/codes";
import type { Trust } from "@/lib/contract/assurance/trust";
import { formatCount, plural } from "@/lib/domain/shared/format";
import { AgentList } from "./agent-list";
import { FailedResumes } from "./failed-resumes";
import { Figures } from "./figures";
import { LatencySection } from "./latency-section";
import { VerdictCard, verdictLooks } from "./verdict";

export function TrustPage() {
  const query = useQuery(trustQuery);
  return (
    <Page>
      <PageHeader
        title="Trust"
        description="Can you pause an agent right now, and get it back?"
        actions={<RunDrillButton agents={query.data?.items ?? []} />}
      />
      <Loaded query={query}>{(trust) => <Fleet trust={trust} />}</Loaded>
    </Page>
  );
}

const nameOf = (verdict: Verdict): string => verdictLooks[verdict].label.toLowerCase();

/** Says how many agents have the fleet's worst verdict. */
function headlineOf(verdict: Verdict, count: number, total: number): string {
  if (count < total)
    return `${formatCount(count)} of ${plural(total, "agent")} ${count === 1 ? "is" : "are"} ${nameOf(verdict)}`;
  return `${total === 1 ? "The only agent is" : `All ${plural(total, "agent")} are`} ${nameOf(verdict)}`;
}

function Fleet({ trust: { items, fleet } }: { trust: Trust }) {
  if (!fleet.verdict) {
    return (
      <Card>
        <EmptyState
          icon={<ShieldQuestion />}
          title="No agents yet"
          action={<ButtonLink href="/connect">Connect an agent</ButtonLink>}
        >
          Connect one and run a drill, and its verdict appears here.
        </EmptyState>
      </Card>
    );
  }
  const { verdict, counts } = fleet;
  const first = items.find(({ nextStep }) => nextStep);
  const others = verdicts
    .filter((each) => each !== verdict && counts[each] > 0)
    .map((each) => `${formatCount(counts[each])} ${nameOf(each)}`);
  return (
    <>
      <VerdictCard
        verdict={verdict}
        headline={headlineOf(verdict, counts[verdict], items.length)}
        aside={others.join(", ")}
      >
        <p className="text-ink-soft">
          {first ? (
            <>
              Next, for <TextLink href={`/trust/${first.agent}`}>{first.agent}</TextLink>: {first.nextStep}
            </>
          ) : (
            "Each has passed a drill that still counts, and has the next one scheduled."
          )}
        </p>
      </VerdictCard>
      <AgentList agents={items} />
      <Figures figures={fleet.figures} />
      <LatencySection trust={fleet} limitName="Target" />
      <FailedResumes />
    </>
  );
}
