"use client";

import { clsx } from "clsx";
import { RunLink } from "@/components/engine/status/run-link";
import { ButtonLink } from "@/components/shared/ui/link";
import { Notice } from "@/components/shared/ui/notice";
import { Section } from "@/components/shared/ui/section";
import { RowHead, Table, Td, Th, Tr } from "@/components/shared/ui/table";
import { Time } from "@/components/shared/ui/time";
import type { LeadUp } from "@/lib/contract/assurance/lead-up";
import {
  describeActivity,
  describeFirstSign,
  describeUnlistedTools,
  ruleAdviceOf,
  timeWordOf,
  usageHeadings,
  usageRowsOf,
} from "@/lib/domain/assurance/reviews/lead-up/words";

export function LeadUpSection({ leadUp }: { leadUp: LeadUp }) {
  const { signs, runs, caughtBy } = leadUp;
  const advice = ruleAdviceOf(leadUp);
  const unlisted = describeUnlistedTools(leadUp);
  return (
    <Section flush title="Before the pause">
      <div className="wrap-anywhere flex flex-col gap-3 p-4">
        {signs.length > 0 && (
          <ul aria-label="Signs" className="flex flex-col gap-1.5">
            {signs.map((sign, place) => (
              <li key={[sign.runId, sign.at, sign.text].join()}>
                <p className={place === 0 ? "font-semibold text-lg tracking-tight" : undefined}>{sign.text}</p>
                <p className="flex flex-wrap items-center gap-x-3 text-ink-faint text-xs">
                  <RunLink run={{ id: sign.runId, agent: sign.agent }} className="py-1 text-ink" />
                  <span>
                    {timeWordOf(sign)} <Time at={sign.at} />
                  </span>
                </p>
              </li>
            ))}
          </ul>
        )}
        <div className="text-ink-soft">
          <p className={signs.length > 0 ? "font-medium text-ink" : undefined}>{describeFirstSign(leadUp)}</p>
          <p>{describeActivity(leadUp)}</p>
        </div>
        {advice && (
          <Notice
            tone={caughtBy ? "neutral" : "warn"}
            title={advice.title}
            actions={
              <ButtonLink size="sm" href={advice.path} className="print:hidden">
                {advice.action}
              </ButtonLink>
            }
          >
            {advice.text}
          </Notice>
        )}
      </div>
      {runs > 0 && <UsageTable leadUp={leadUp} />}
      {unlisted && <p className="border-t px-4 py-2 text-ink-faint text-xs">{unlisted}</p>}
    </Section>
  );
}

function UsageTable({ leadUp }: { leadUp: LeadUp }) {
  return (
    <Table label="Usage before the pause" className="border-t">
      <thead>
        <tr>
          <Th>Agent and tool</Th>
          {usageHeadings.map((heading) => (
            <Th key={heading} className="text-right max-sm:hidden">
              {heading}
            </Th>
          ))}
        </tr>
      </thead>
      <tbody>
        {usageRowsOf(leadUp).map(({ agent, tool, cells }) => (
          <Tr key={[agent, tool, cells].join()} className={tool === null ? "font-medium" : "text-ink-soft"}>
            <RowHead className="wrap-anywhere min-w-36">
              <span className={tool === null ? "font-medium" : "block pl-3"}>{tool ?? agent}</span>
              <span className={clsx("block pb-1 font-normal text-ink-soft text-xs sm:hidden", tool !== null && "pl-3")}>
                {cells.map((cell, column) => `${usageHeadings[column]}:\u00a0${cell}`).join(" · ")}
              </span>
            </RowHead>
            {cells.map((cell, column) => (
              <Td key={usageHeadings[column]} className="whitespace-nowrap text-right tabular-nums max-sm:hidden">
                {cell}
              </Td>
            ))}
          </Tr>
        ))}
      </tbody>
    </Table>
  );
}
