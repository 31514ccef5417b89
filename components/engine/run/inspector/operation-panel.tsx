import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { operationLooks } from "@/components/engine/run/shared/marks";
import { FullValueLink, ValueBlock } from "@/components/engine/status/value-view";
import { Fact, Facts } from "@/components/shared/ui/facts";
import { TextLink } from "@/components/shared/ui/link";
import { Notice } from "@/components/shared/ui/notice";
import { Loaded } from "@/components/shared/ui/states";
import { operationQuery } from "@/lib/client/engine/run/queries";
import { revisionOf } from "@/lib/client/engine/run/timeline";
import { useUrlOf } from "@/lib/client/shared/navigation";
import type { Activity, TimelineOutline } from "@/lib/contract/engine/timeline";
import { tagOf } from "@/lib/domain/engine/values/shown";
import { inStep } from "@/lib/domain/engine/views/step-words";
import { formatCount, noData, shortId } from "@/lib/domain/shared/format";
import type { Json, RunSummary } from "@/sdk/src/protocol";
import { SpanFacts } from "./span-facts";

interface OperationPanelProps {
  run: RunSummary;
  operationId: string;
  activity: Activity;
  /** The last time that the run turned to the operation, which may be `activity` itself. */
  latest: Activity;
  timeline: TimelineOutline;
}

const formatTokens = (count: number | undefined) => (count === undefined ? noData : formatCount(count));

function Outcome({ label, value, action }: { label: string; value: Json; action?: ReactNode }) {
  if (tagOf(value)?.tag !== "undefined") return <ValueBlock label={label} value={value} action={action} />;
  return <p className="text-ink-soft">{label}: it returned no value.</p>;
}

export function OperationPanel({ run, operationId, activity, latest, timeline }: OperationPanelProps) {
  const { id: runId, session } = run;
  const urlOf = useUrlOf();
  const usage = activity.subject.type === "operation" ? activity.subject.usage : undefined;
  const isOpen = latest.end === null;
  const revision = revisionOf(timeline, "effect.", "write.strayed", ...(isOpen ? (["operation."] as const) : []));
  // The operation's end time is added to the revision, so that it is fetched again when it ends.
  const query = useQuery(operationQuery(runId, operationId, revision + (latest.end ?? 0)));
  return (
    <Loaded query={query}>
      {({ step, key, kind, status, idempotent, attempts, childId, note, leaked, details, outcome, lateOutcomes }) => {
        const whole = <FullValueLink href={urlOf("getOperation", { runId, operationId })} />;
        // A late result that settled the effect is also its result, and is shown once.
        const result = outcome && "value" in outcome ? JSON.stringify(outcome.value) : undefined;
        const otherLate = [...new Set(lateOutcomes.map((late) => JSON.stringify(late)))].filter(
          (text) => text !== result,
        );
        return (
          <>
            <Facts>
              <SpanFacts start={activity.start} end={activity.end} />
              <Fact label="Key">
                <span className="font-mono text-xs">{key}</span>
                {!session && inStep(step)}
              </Fact>
              {kind === "effect" && !session && (
                <Fact label="Attempts">{`${attempts}, ${idempotent ? "idempotent" : "not idempotent"}`}</Fact>
              )}
              {usage && (
                <Fact label="Tokens">{`${formatTokens(usage.inputTokens)} in, ${formatTokens(usage.outputTokens)} out`}</Fact>
              )}
              {childId && (
                <Fact label="Child">
                  <TextLink href={`/runs/${childId}`}>{shortId(childId)}</TextLink>
                </Fact>
              )}
            </Facts>
            {latest.id !== activity.id && (
              <p className="text-ink-soft">
                The run returned to this operation later. Its current status is: {operationLooks[status].words}.
              </p>
            )}
            {note && <Notice tone={status === "unknown" ? "bad" : "neutral"} title={note} />}
            {leaked && (
              <Notice
                tone="bad"
                title={`Leak: its result arrived after the run had stopped${session ? "" : " or moved to another worker"}.`}
              />
            )}
            {details !== null && <ValueBlock label="Details" value={details} action={whole} />}
            {outcome && "value" in outcome && <Outcome label="Result" value={outcome.value} action={whole} />}
            {outcome && "error" in outcome && <ValueBlock label="Error" value={outcome.error} isError action={whole} />}
            {otherLate.map((text) => (
              <Outcome key={text} label="Reported late" value={JSON.parse(text)} />
            ))}
          </>
        );
      }}
    </Loaded>
  );
}
