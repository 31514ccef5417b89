"use client";

import { useQuery } from "@tanstack/react-query";
import { Square } from "lucide-react";
import { CommandDialog, CommandFooter } from "@/components/shared/command-dialog";
import { Fact, Facts } from "@/components/shared/ui/facts";
import { Form } from "@/components/shared/ui/form";
import { ButtonLink, TextLink } from "@/components/shared/ui/link";
import { Notice } from "@/components/shared/ui/notice";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Section } from "@/components/shared/ui/section";
import { EmptyState, Loaded } from "@/components/shared/ui/states";
import { Duration, Elapsed, Time } from "@/components/shared/ui/time";
import { useCommand } from "@/components/shared/use-command";
import { stopDrillAction } from "@/lib/actions/assurance";
import {
  attachedDrillWords,
  describeOptions,
  describeTrigger,
  drillTitle,
  kindWords,
  liveDrillOfAttached,
  realEffectsWords,
  stageWords,
} from "@/lib/client/assurance/drill-words";
import { agentTrustQuery, drillQuery } from "@/lib/client/assurance/queries";
import type { Drill } from "@/lib/contract/assurance/drills";
import type { AgentTrust } from "@/lib/contract/assurance/trust";
import { withParams } from "@/lib/contract/request";
import { nameOfCode } from "@/lib/domain/assurance/drills/code";
import { shortId } from "@/lib/domain/shared/format";
import { CheckList } from "./check-list";
import { DrillBadge, DrillCaveats, drillLooks } from "./shared/drill-badge";
import { RunDrillButton } from "./shared/run-drill-button";

const RUNS_LINKED = 10;

export function DrillPage({ id }: { id: string }) {
  return (
    <Page>
      <Loaded query={useQuery(drillQuery(id))}>{(drill) => <DrillView drill={drill} />}</Loaded>
    </Page>
  );
}

function DrillView({ drill }: { drill: Drill }) {
  const { agent, kind, status, stage, checks } = drill;
  const trust = useQuery(agentTrustQuery(agent)).data;
  const isAttached = drill.runIds.length > 0 ? drill.attachedRuns === drill.runIds.length : trust?.attachedOnly;
  return (
    <>
      <PageHeader
        parent={{ href: "/drills", label: "Drills" }}
        title={drillTitle(kind, agent)}
        status={
          <>
            <DrillBadge status={status} />
            <DrillCaveats drill={drill} />
          </>
        }
        description={isAttached ? liveDrillOfAttached : kindWords[kind].does}
        actions={
          <>
            <ButtonLink href={`/trust/${agent}`}>See its trust</ButtonLink>
            {stage ? (
              <StopButton drill={drill} />
            ) : (
              <RunDrillButton agents={trust ? [trust] : []} initial={drill}>
                {status === "missed" ? "Run it now" : "Run again"}
              </RunDrillButton>
            )}
          </>
        }
      />
      <Notice
        role="status"
        tone={stage ? "neutral" : drillLooks[status].tone}
        title={stage ? `${stageWords[stage]}…` : drill.summary}
      >
        <NextStep drill={drill} trust={trust} />
      </Notice>
      <div className="grid items-start gap-4 lg:grid-cols-[minmax(0,1fr)_22rem]">
        <Section flush title="Checks">
          {checks.length > 0 ? (
            <CheckList checks={checks} />
          ) : (
            <EmptyState title={stage ? "No checks yet" : "Nothing was checked"}>
              {stage
                ? "They appear here as the drill measures them."
                : "This drill proves nothing. Run it again once there is something to test."}
            </EmptyState>
          )}
        </Section>
        <div className="flex min-w-0 flex-col gap-4">
          {drill.stages.length > 0 && <Stages drill={drill} />}
          <Details drill={drill} />
          {kind === "synthetic" && <Notice title="A synthetic drill's effects are real">{realEffectsWords}</Notice>}
          {drill.attachedRuns > 0 && <Notice title="What it does to attached runs">{attachedDrillWords}</Notice>}
        </div>
      </div>
    </>
  );
}

const schedulesOf = (agent: string) => `${withParams("/drills", { agent })}#schedules`;

/** What happens next, or what to do, where the page's buttons and checks do not say. */
function NextStep({ drill, trust }: { drill: Drill; trust: AgentTrust | undefined }) {
  const {
    agent,
    status,
    stage,
    retryAt,
    runIds: [runId],
  } = drill;
  if (stage === "waiting")
    return (
      <>
        Drills take turns, so that none slows another.{" "}
        <TextLink href="/drills?status=running#past">See those under way</TextLink>.
      </>
    );
  if (stage === "draining" && runId)
    return (
      <>
        It ends once its run has stopped. To see what that waits for, or to kill it,{" "}
        <TextLink href={`/runs/${runId}`}>open the run</TextLink>.
      </>
    );
  if (status === "missed") return <TextLink href={schedulesOf(agent)}>See its schedule</TextLink>;
  if (status !== "inconclusive") return null;
  return (
    <>
      {retryAt && (
        <>
          Another attempt was scheduled for <Time at={retryAt} />, or as soon after that as it could start.{" "}
        </>
      )}
      {trust?.connected.length === 0 && !trust.attachedOnly && (
        <>
          The agent has no worker. <TextLink href="/connect">Connect one</TextLink> before you run it again.
        </>
      )}
    </>
  );
}

function Stages({ drill: { stages, finishedAt, holdIds } }: { drill: Drill }) {
  const pauses = stages.filter(({ stage }) => stage === "pausing" || stage === "draining");
  return (
    <Section title="Stages">
      <ol className="flex flex-col gap-1">
        {stages.map((reached, index) => {
          const endedAt = stages[index + 1]?.at ?? finishedAt;
          const holdId = holdIds[pauses.indexOf(reached)];
          return (
            <li
              key={reached.stage + reached.at}
              aria-current={endedAt ? undefined : "step"}
              className="flex justify-between gap-4 text-ink-soft aria-[current]:font-medium aria-[current]:text-ink"
            >
              {holdId ? (
                <TextLink href={`/holds/${holdId}`}>{stageWords[reached.stage]}</TextLink>
              ) : (
                stageWords[reached.stage]
              )}
              {endedAt ? (
                <Duration ms={Date.parse(endedAt) - Date.parse(reached.at)} />
              ) : (
                <Elapsed precise since={reached.at} />
              )}
            </li>
          );
        })}
      </ol>
    </Section>
  );
}

function Details({ drill }: { drill: Drill }) {
  const { runIds, code, reason } = drill;
  return (
    <Section title="Details">
      <Facts>
        <Fact label={drill.status === "missed" ? "Was due" : "Started"}>
          <Time at={drill.createdAt} />
        </Fact>
        {drill.delay && drill.dueAt && drill.status !== "missed" && (
          <Fact label="Was due">
            <Time at={drill.dueAt} />
          </Fact>
        )}
        <Fact label="Started by">
          {drill.scheduleId ? (
            <TextLink href={schedulesOf(drill.agent)}>{describeTrigger(drill)}</TextLink>
          ) : (
            describeTrigger(drill)
          )}
        </Fact>
        <Fact label="Asked for">{describeOptions(drill.kind, drill.options)}</Fact>
        {code.length > 0 && <Fact label="Code tested">{code.map(nameOfCode).join("; ")}</Fact>}
        {reason && <Fact label="Reason">{reason}</Fact>}
        {runIds.length > 0 && (
          <Fact label="Runs">
            <span className="flex flex-wrap gap-x-2">
              {runIds.slice(0, RUNS_LINKED).map((id) => (
                <TextLink key={id} href={`/runs/${id}`} className="font-mono text-xs leading-6">
                  {shortId(id)}
                </TextLink>
              ))}
              {runIds.length > RUNS_LINKED && `and ${runIds.length - RUNS_LINKED} more`}
            </span>
          </Fact>
        )}
      </Facts>
    </Section>
  );
}

const stopWords: Record<Drill["kind"], string> = {
  live: "The drill releases its hold, and the runs that it paused continue.",
  synthetic: "The drill waits for any effect in flight to finish, then kills its own run and releases its hold.",
  restore: "No run is affected.",
};

function StopButton({ drill: { id, kind, stage } }: { drill: Drill }) {
  const { send, pending, error } = useCommand(stopDrillAction, { inlineError: true });
  if (stage === "draining") return null;
  return (
    <CommandDialog
      draft={null}
      button={{ icon: <Square />, children: "Stop" }}
      title="Stop this drill?"
      description={`${stopWords[kind]} The drill is inconclusive, unless a check has already failed.`}
    >
      {() => (
        <Form draft={null} onSubmit={() => send({ drillId: id })}>
          <CommandFooter error={error} pending={pending}>
            Stop the drill
          </CommandFooter>
        </Form>
      )}
    </CommandDialog>
  );
}
