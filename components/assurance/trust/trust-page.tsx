"use client";

import { useQuery } from "@tanstack/react-query";
import { ShieldQuestion } from "lucide-react";
import { DrillStrip } from "@/components/assurance/drills/drill-strip";
import { RunDrillButton } from "@/components/assurance/drills/shared/run-drill-button";
import { ButtonLink, Link, TextLink } from "@/components/shared/ui/link";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Card, Section } from "@/components/shared/ui/section";
import { EmptyState, Loaded } from "@/components/shared/ui/states";
import { trustQuery } from "@/lib/client/assurance/queries";
import { verdicts } from "@/lib/contract/assurance/codes";
import type { AgentTrust, Trust } from "@/lib/contract/assurance/trust";
import { totalOf } from "@/lib/domain/engine/model/budget";
import { formatCount, formatDuration, noData, plural } from "@/lib/domain/shared/format";
import { FailedResumes } from "./failed-resumes";
import { Figures } from "./figures";
import { LatencySection } from "./latency-section";
import { VerdictBadge, VerdictCard, verdictLooks } from "./verdict";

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
  const doubts = verdicts
    .filter((each) => each !== "trusted" && counts[each] > 0)
    .map((each) => `, ${counts[each]} ${verdictLooks[each].label.toLowerCase()}`);
  return (
    <>
      <VerdictCard
        verdict={verdict}
        headline={`${counts.trusted} of ${plural(items.length, "agent")} trusted${doubts.join("")}`}
      >
        <p className="text-ink-soft">
          {first ? (
            <>
              Next, for <TextLink href={`/trust/${first.agent}`}>{first.agent}</TextLink>: {first.nextStep}
            </>
          ) : (
            "Each has passed a drill on its current version, and has the next one scheduled."
          )}
        </p>
      </VerdictCard>
      <Section flush title="Agents">
        <ul className="divide-y">
          {/* By name, so that a row stays put when its verdict changes. */}
          {items
            .toSorted((a, b) => (a.agent < b.agent ? -1 : 1))
            .map((agent) => (
              <AgentRow key={agent.agent} trust={agent} />
            ))}
        </ul>
      </Section>
      <Figures figures={fleet.figures} />
      <LatencySection {...fleet} />
      <FailedResumes />
    </>
  );
}

function AgentRow({ trust: { agent, verdict, reasons, drills, figures, budget } }: { trust: AgentTrust }) {
  const { resumes, latency } = figures;
  return (
    <li className="grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-6 gap-y-2 px-4 py-2.5 md:grid-cols-[minmax(0,1fr)_13rem_11rem]">
      <div className="wrap-anywhere max-md:col-span-full">
        <p className="flex flex-wrap items-center gap-x-2">
          <Link href={`/trust/${agent}`} className="font-medium leading-6 underline-offset-2 hover:underline">
            {agent}
          </Link>
          <VerdictBadge verdict={verdict} />
        </p>
        <p className="line-clamp-2 text-ink-soft">
          {reasons[0]?.message}{" "}
          {reasons.length > 1 && (
            <span className="text-ink-faint">And {plural(reasons.length - 1, "more reason")}.</span>
          )}
        </p>
      </div>
      <DrillStrip drills={drills.slice(-8)} />
      <div className="text-right text-ink-soft text-xs">
        <p>
          Clean resumes:{" "}
          {resumes.total > 0 ? `${formatCount(resumes.succeeded)} of ${formatCount(resumes.total)}` : noData}
        </p>
        <p>
          Pause p95: {formatDuration(latency.total?.p95Ms)}
          {latency.total && ` of ${formatDuration(totalOf(budget))}`}
        </p>
      </div>
    </li>
  );
}
