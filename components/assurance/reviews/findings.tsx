"use client";

import { OctagonAlert, TriangleAlert } from "lucide-react";
import { RunLink } from "@/components/engine/status/run-link";
import { Notice } from "@/components/shared/ui/notice";
import { Section } from "@/components/shared/ui/section";
import { Time } from "@/components/shared/ui/time";
import type { Finding } from "@/lib/contract/assurance/report";
import type { Review } from "@/lib/contract/assurance/reviews";
import { isOver } from "@/lib/domain/assurance/reviews/playback";
import { plural } from "@/lib/domain/shared/format";
import { AddActionButton } from "./actions";
import { MomentLink, type Moments } from "./moment";

export function Findings({ review, moments }: { review: Review; moments: Moments }) {
  const { findings } = review;
  if (findings.length === 0) {
    const isFinal = isOver(review);
    const unseen = review.figures.runs.attached > 0 ? ", as far as attached agents reported" : "";
    return (
      <Notice tone={isFinal ? "good" : "neutral"} title={isFinal ? "No findings" : "No findings so far"}>
        {isFinal
          ? `Each phase stayed within its share of the budget, and nothing leaked or failed${unseen}.`
          : "This hold is not over yet."}
      </Notice>
    );
  }
  return (
    <Section flush title="Findings">
      <ul className="divide-y">
        {findings.map((finding) => (
          <FindingItem key={finding.code} review={review} finding={finding} moments={moments} />
        ))}
      </ul>
    </Section>
  );
}

function FindingItem({ review, finding, moments }: { review: Review; finding: Finding; moments: Moments }) {
  const { title, severity, message, advice, evidence, runs } = finding;
  const Icon = severity === "failure" ? OctagonAlert : TriangleAlert;
  const uncited = runs - new Set(evidence.map(({ runId }) => runId)).size;
  return (
    <li className="flex break-inside-avoid gap-2.5 p-4">
      <Icon
        role="img"
        aria-label={severity}
        className={`mt-0.5 size-4 shrink-0 ${severity === "failure" ? "text-bad" : "text-warn"}`}
      />
      <div className="wrap-anywhere grid min-w-0 flex-1 gap-x-8 gap-y-2 lg:grid-cols-[3fr_2fr]">
        <div className="min-w-0">
          <h3 className="font-medium">{title}</h3>
          <p className="text-ink-soft">{message}</p>
          <ul aria-label="Evidence" className="mt-1 text-xs">
            {evidence.map(({ runId, agent, at, operationId, text }) => (
              <li key={[runId, at, operationId, text].join()} className="flex flex-wrap items-center gap-x-3">
                <RunLink run={{ id: runId, agent }} className="py-1" />
                {finding.code === "runaway" ? <Time at={at} /> : <MomentLink at={at} moments={moments} />}
                {evidence.length > 1 && <span className="text-ink-faint">{text}</span>}
              </li>
            ))}
          </ul>
          {uncited > 0 && <p className="text-ink-faint text-xs">And {plural(uncited, "more run")}.</p>}
        </div>
        <div className="self-start rounded-md bg-muted px-3 py-2">
          <h4 className="text-ink-faint text-xs">What to change</h4>
          <p>{advice}</p>
          {review.status !== "closed" && (
            <div className="mt-2 print:hidden">
              <AddActionButton review={review} text={advice} label="Make it an action item" />
            </div>
          )}
        </div>
      </div>
    </li>
  );
}
