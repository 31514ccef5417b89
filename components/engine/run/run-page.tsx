"use client";

import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { RunControls } from "@/components/engine/controls/run-controls";
import { RunTrips } from "@/components/engine/rules/run-trips";
import { Inspector } from "@/components/engine/run/inspector/inspector";
import { Blockers } from "@/components/engine/run/repairs/blockers";
import { GateSection } from "@/components/engine/run/repairs/gate-section";
import { UnknownSection } from "@/components/engine/run/repairs/unknown-section";
import { SelectionProvider } from "@/components/engine/run/shared/use-selection";
import { StorySection } from "@/components/engine/run/story/story-section";
import { RunTimeline } from "@/components/engine/run/timeline/run-timeline";
import { TrimNote } from "@/components/engine/run/timeline/trim-note";
import { AttachedMark } from "@/components/engine/status/attached-mark";
import { StatusBadge } from "@/components/engine/status/status-badge";
import { ValueBlock } from "@/components/engine/status/value-view";
import { RunUsage } from "@/components/engine/usage/run-usage";
import { Badge } from "@/components/shared/ui/badge";
import { CopyButton } from "@/components/shared/ui/copy";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Section } from "@/components/shared/ui/section";
import { EmptyState, Loaded } from "@/components/shared/ui/states";
import { summaryQuery, valuesQuery } from "@/lib/client/engine/run/queries";
import { timelineQuery } from "@/lib/client/engine/run/timeline";
import { useSituation } from "@/lib/client/engine/run/use-situation";
import { useHydrated } from "@/lib/client/shared/live/provider";
import { shortId } from "@/lib/domain/shared/format";
import type { RunSummary } from "@/sdk/src/protocol";
import { AnswerCard } from "./answer-card";
import { ConversationSection } from "./conversation-section";
import { Erasure } from "./erasure";
import { FamilySection } from "./family-section";
import { InboxSection } from "./inbox-section";
import { LeaksSection } from "./leaks-section";
import { LeasesSection } from "./leases-section";
import { PausesSection } from "./pauses-section";
import { StreamSection } from "./stream-section";
import { TraceSection } from "./trace-section";
import { Warnings } from "./warnings";

export function RunPage({ runId }: { runId: string }) {
  return (
    <Page>
      <Loaded query={useQuery(summaryQuery(runId))}>
        {({ items: [run] }) => (run ? <Run run={run} /> : <EmptyState title="This run is no longer stored" />)}
      </Loaded>
    </Page>
  );
}

function Run({ run }: { run: RunSummary }) {
  const query = useQuery(timelineQuery(run.id));
  const timeline = query.data;
  const mayHaveUnknown = run.status === "blocked" || (timeline?.unknownEffects ?? 0) > 0;
  // The timeline is laid out for the width of the screen, so the server cannot draw it.
  const drawable = { data: useHydrated() ? timeline : undefined, error: query.error };
  return (
    <SelectionProvider runId={run.id}>
      <Header run={run} />
      <AnswerCard run={run} timeline={timeline} />
      <RunTrips run={run} />
      <Blockers run={run} />
      {mayHaveUnknown && <UnknownSection run={run} />}
      <Warnings run={run} />
      {run.heldEffects > 0 && <GateSection run={run} />}
      <StorySection runId={run.id} />
      <RunUsage run={run} />
      {!run.session && <StreamSection run={run} />}
      <section
        aria-label="Timeline"
        className={clsx("min-w-0 overflow-clip rounded-lg border bg-surface", run.session ? "min-h-44" : "min-h-74")}
      >
        {timeline?.trimmed && <TrimNote trimmed={timeline.trimmed} />}
        <Loaded query={drawable}>{(loaded) => <RunTimeline run={run} timeline={loaded} />}</Loaded>
      </section>
      {timeline && (
        <div className="grid items-start gap-4 lg:grid-cols-[minmax(0,1fr)_21rem]">
          <div className="flex min-w-0 flex-col gap-4">
            <Inspector run={run} timeline={timeline} />
            {run.pause && <PausesSection run={run} timeline={timeline} />}
            {run.session ? <PayloadsSection run={run} /> : <ValuesSection run={run} />}
          </div>
          <div className="flex min-w-0 flex-col gap-4">
            {timeline.has.leases && <LeasesSection runId={run.id} />}
            <FamilySection run={run} hasChildren={timeline.has.children} />
            <LeaksSection run={run} timeline={timeline} />
            <InboxSection run={run} timeline={timeline} />
            <ConversationSection run={run} />
            {run.traceId && <TraceSection traceId={run.traceId} />}
          </div>
        </div>
      )}
    </SelectionProvider>
  );
}

function Header({ run }: { run: RunSummary }) {
  const labels = Object.entries(run.labels);
  const situation = useSituation(run);
  return (
    <PageHeader
      parent={{ href: "/", label: "Fleet" }}
      title={
        <>
          {run.agent} <span className="font-mono font-normal text-base text-ink-faint">{shortId(run.id)}</span>
        </>
      }
      status={
        <>
          <CopyButton text={run.id} label="Copy the run's id" />
          <StatusBadge run={run} />
          {run.session && <AttachedMark via={run.session.via} />}
          {run.isDrill && <Badge>Drill</Badge>}
        </>
      }
      description={
        labels.length > 0 && (
          <ul aria-label="Labels" className="flex flex-wrap gap-x-3 text-xs">
            {labels.map(([name, value]) => (
              <li key={name}>
                <span className="text-ink-faint">{name}:</span> {value}
              </li>
            ))}
          </ul>
        )
      }
      actions={<RunControls runs={[situation ?? run]} stay />}
    />
  );
}

/** An attached run has no input and no result, but the payloads of its operations can be erased like any others. */
function PayloadsSection({ run }: { run: RunSummary }) {
  if (!run.finishedAt) return null;
  return (
    <Section title="Payloads" actions={<Erasure run={run} />}>
      <p className="text-ink-faint">An attached run has only the details and outcomes of its calls and effects.</p>
    </Section>
  );
}

function ValuesSection({ run }: { run: RunSummary }) {
  const isCompleted = run.status === "completed";
  return (
    <Section title={isCompleted ? "Input and result" : "Input"} actions={<Erasure run={run} />}>
      <Loaded query={useQuery(valuesQuery(run.id, Number(isCompleted)))}>
        {({ input, result, status }) => (
          <div className="grid gap-4 md:auto-cols-fr md:grid-flow-col">
            {input === undefined ? (
              <p className="text-ink-faint">It was started with no input.</p>
            ) : (
              <ValueBlock label="Started with" value={input} />
            )}
            {status === "completed" && <ValueBlock label="Result" value={result} />}
          </div>
        )}
      </Loaded>
    </Section>
  );
}
