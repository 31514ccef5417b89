"use client";

import { RunLink } from "@/components/engine/status/run-link";
import { Section } from "@/components/shared/ui/section";
import type { HoldReport } from "@/lib/contract/assurance/report";
import { describeRejection, describeUnlistedRejections } from "@/lib/domain/assurance/reviews/words";
import { MomentLink, type Moments } from "./moment";

export function Rejections({ report, moments }: { report: HoldReport; moments: Moments }) {
  if (report.rejections.length === 0) return null;
  return (
    <Section flush title="Rejected effects" description={describeUnlistedRejections(report)}>
      <ul className="divide-y">
        {report.rejections.map((rejection) => (
          <li key={rejection.operationId} className="wrap-anywhere break-inside-avoid px-4 py-2.5">
            <p>{describeRejection(rejection)}</p>
            <p className="flex flex-wrap items-center gap-x-3 text-xs">
              <RunLink run={{ id: rejection.runId, agent: rejection.agent }} className="py-1" />
              <MomentLink at={rejection.at} moments={moments} />
            </p>
          </li>
        ))}
      </ul>
    </Section>
  );
}
