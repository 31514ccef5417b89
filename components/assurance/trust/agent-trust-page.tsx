"use client";

import { useQuery } from "@tanstack/react-query";
import { DrillStrip } from "@/components/assurance/drills/drill-strip";
import { ScheduleButton } from "@/components/assurance/drills/schedules/schedule-button";
import { RunDrillButton } from "@/components/assurance/drills/shared/run-drill-button";
import { AttachedMark } from "@/components/engine/status/attached-mark";
import { Badge } from "@/components/shared/ui/badge";
import { ButtonLink, TextLink } from "@/components/shared/ui/link";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Section } from "@/components/shared/ui/section";
import { Loaded } from "@/components/shared/ui/states";
import { Time } from "@/components/shared/ui/time";
import { agentTrustQuery } from "@/lib/client/assurance/queries";
import type { Verdict } from "@/lib/contract/assurance/codes";
import type { AgentTrustDetail } from "@/lib/contract/assurance/trust";
import { withParams } from "@/lib/contract/request";
import { decidingReason, isAboutNow } from "@/lib/domain/assurance/trust/order";
import { attachedWords } from "@/lib/domain/engine/views/attached-words";
import { FailedResumes } from "./failed-resumes";
import { Figures } from "./figures";
import { LatencySection } from "./latency-section";
import { ReasonLine } from "./reason-line";
import { VerdictBadge, VerdictCard, verdictLooks } from "./verdict";
import { VerdictHistorySection } from "./verdict-history";

const headlines: Record<Verdict, string> = {
  broken: "Broken: a paused run may not come back",
  unproven: "Unproven: nothing recent shows that a paused run comes back",
  at_risk: "At risk: it has resumed in a drill, but something needs fixing",
  trusted: "Trusted: you can pause it and get it back",
};

const attachedHeadlines: Record<Verdict, string> = {
  broken: "Broken: its tools may not stop when you pause it",
  unproven: "Unproven: nothing recent shows that its tools stop",
  at_risk: "At risk: its tools have stopped in a drill, but something needs fixing",
  trusted: "Trusted: you can stop its tools",
};

const MIXED_WORDS =
  "It also has attached runs, of which a pause stops only the tools. Only its workers' runs are shown to come back.";

function headlineOf({ verdict, reasons, attachedOnly }: AgentTrustDetail): string {
  const cause = decidingReason({ verdict, reasons });
  if (!cause || !isAboutNow(cause)) return (attachedOnly ? attachedHeadlines : headlines)[verdict];
  return `${verdictLooks[verdict].label}: ${cause.message.charAt(0).toLowerCase()}${cause.message.slice(1, -1)}`;
}

export function AgentTrustPage({ agent }: { agent: string }) {
  return (
    <Page>
      <Loaded query={useQuery(agentTrustQuery(agent))}>{(trust) => <AgentTrustView trust={trust} />}</Loaded>
    </Page>
  );
}

function AgentTrustView({ trust }: { trust: AgentTrustDetail }) {
  const { agent, verdict, verdictSince, version, nextStep, attached, attachedOnly } = trust;
  const cause = decidingReason(trust);
  return (
    <>
      <PageHeader
        parent={{ href: "/trust", label: "Trust" }}
        title={agent}
        status={
          <>
            {version !== null && <Badge>v{version}</Badge>}
            {attached && <AttachedMark />}
          </>
        }
        description={attachedOnly ? attachedWords.whatItIs : attached && MIXED_WORDS}
        actions={
          <>
            <ButtonLink href={`/agents/${agent}`}>Open the agent</ButtonLink>
            {!trust.hasSchedule && <ScheduleButton agents={[trust]}>Schedule drills</ScheduleButton>}
            <RunDrillButton agents={[trust]} variant="primary" />
          </>
        }
      />
      <VerdictCard
        verdict={verdict}
        headline={headlineOf(trust)}
        aside={
          verdictSince && (
            <>
              At every check since <Time at={verdictSince} />
            </>
          )
        }
      >
        {cause && !isAboutNow(cause) && verdict !== "trusted" && <p>Why: {cause.message}</p>}
        <p className="text-ink-soft">{nextStep ? `Next: ${nextStep}` : "Its next drill is scheduled."}</p>
      </VerdictCard>
      <Section flush title="Reasons">
        <ul className="divide-y">
          {trust.reasons.map((reason) => (
            <li key={reason.code} className="flex items-start gap-x-3 gap-y-1 px-4 py-2.5 max-sm:flex-col">
              <span className="flex w-22 shrink-0">
                <VerdictBadge verdict={reason.verdict} />
              </span>
              <div className="wrap-anywhere min-w-0">
                <ReasonLine reason={reason} />
                <p className="text-ink-soft">{reason.nextStep}</p>
              </div>
            </li>
          ))}
        </ul>
      </Section>
      <VerdictHistorySection agent={agent} />
      <Section
        title="Drill history"
        actions={<TextLink href={withParams("/drills", { agent })}>All its drills</TextLink>}
      >
        <DrillStrip dated drills={trust.drills} />
      </Section>
      <Figures figures={trust.figures} attachedOnly={attachedOnly} />
      <LatencySection trust={trust} limitName="Budget" attachedOnly={attachedOnly} />
      {!attachedOnly && <FailedResumes agent={agent} />}
    </>
  );
}
