"use client";

import { useQuery } from "@tanstack/react-query";
import { Badge } from "@/components/shared/ui/badge";
import { Pager } from "@/components/shared/ui/pager";
import { Section } from "@/components/shared/ui/section";
import { Loaded } from "@/components/shared/ui/states";
import { Time } from "@/components/shared/ui/time";
import { VERDICT_CURSOR, verdictHistoryFiltersOf, verdictHistoryQuery } from "@/lib/client/assurance/queries";
import { keepingLastAnswer } from "@/lib/client/shared/query";
import { useSteadyOrder } from "@/lib/client/shared/use-steady-order";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import type { VerdictHistory, VerdictSpan } from "@/lib/contract/assurance/trust";
import { CHECK_EVERY_MS, describeLength, NO_CHECKS } from "@/lib/domain/assurance/trust/history";
import { formatDuration } from "@/lib/domain/shared/format";
import { ReasonLine } from "./reason-line";
import { VerdictBadge } from "./verdict";
import { VerdictChart } from "./verdict-charts";
import { PeriodSelect, useVerdictSlices } from "./verdict-period";

export function VerdictHistorySection({ agent }: { agent: string }) {
  const [params] = useUrlParams();
  const slices = useVerdictSlices(agent);
  const filters = verdictHistoryFiltersOf(params, agent);
  const history = useQuery({ ...verdictHistoryQuery(filters), ...keepingLastAnswer });
  return (
    <Section
      flush
      title="Verdict over time"
      description={`The verdict is checked every ${formatDuration(CHECK_EVERY_MS)}. Each change of it, or of its reasons, is listed below.`}
      actions={<PeriodSelect shown={slices.data?.period} />}
    >
      <div className="border-b p-4">
        <Loaded query={slices}>{(data) => <VerdictChart data={data} agent={agent} />}</Loaded>
      </div>
      <Loaded query={history}>
        {(data) => <Changes history={data} view={`${filters.cursor} ${history.isPlaceholderData}`} />}
      </Loaded>
    </Section>
  );
}

function Changes({ history: { items, nextCursor, checkedAt }, view }: { history: VerdictHistory; view: string }) {
  const { ids, handlers } = useSteadyOrder(
    items.map(({ from }) => from),
    view,
  );
  const spans = ids.flatMap((id) => items.find(({ from }) => from === id) ?? []);
  return (
    <>
      <ol aria-label="Changes of verdict" className="divide-y" {...handlers}>
        {spans.map((span) => (
          <Change key={span.from} span={span} checkedAt={checkedAt} />
        ))}
      </ol>
      <Pager param={VERDICT_CURSOR} nextCursor={nextCursor}>
        {!nextCursor &&
          (items.length > 0 ? "No data before that." : "No data. Changes appear here once a check has found them.")}
      </Pager>
    </>
  );
}

function Change({ span, checkedAt }: { span: VerdictSpan; checkedAt: string | null }) {
  const { verdict, from, reasons } = span;
  return (
    <li className="grid grid-cols-[5.5rem_minmax(0,1fr)] items-start gap-x-3 gap-y-1 px-4 py-2.5 md:grid-cols-[5.5rem_15rem_minmax(0,1fr)]">
      <span className="flex">{verdict ? <VerdictBadge verdict={verdict} /> : <Badge>No data</Badge>}</span>
      <p>
        <Time at={from} />{" "}
        <span className="block text-ink-faint text-xs">
          {verdict ? "with these reasons for" : "for"} {describeLength(span, checkedAt)}
        </span>
      </p>
      <div className="text-ink-soft max-md:col-span-full">
        {!verdict && NO_CHECKS}
        {reasons.map((reason) => (
          <ReasonLine key={reason.code} reason={reason} />
        ))}
      </div>
    </li>
  );
}
