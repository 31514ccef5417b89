"use client";

import { clsx } from "clsx";
import { DrillStrip } from "@/components/assurance/drills/drill-strip";
import { AttachedMark } from "@/components/engine/status/attached-mark";
import { Link } from "@/components/shared/ui/link";
import { Section } from "@/components/shared/ui/section";
import { useSteadyOrder } from "@/lib/client/shared/use-steady-order";
import type { AgentTrust, VerdictSlices } from "@/lib/contract/assurance/trust";
import { decidingReason, isAboutNow } from "@/lib/domain/assurance/trust/order";
import { totalOf } from "@/lib/domain/engine/model/budget";
import { formatCount, formatDuration, noData, plural } from "@/lib/domain/shared/format";
import { VerdictBadge } from "./verdict";
import { StripAxis, StripLegend, VerdictStrip } from "./verdict-charts";
import { PeriodSelect, useVerdictSlices } from "./verdict-period";

const columns =
  "grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-6 gap-y-2 px-4 xl:grid-cols-[minmax(0,1fr)_19rem_6.5rem_12rem]";

/** The agents in the server's order, which is worst first. */
export function AgentList({ agents }: { agents: AgentTrust[] }) {
  const { data: slices } = useVerdictSlices();
  const byName = new Map(agents.map((trust) => [trust.agent, trust]));
  const { ids, handlers } = useSteadyOrder([...byName.keys()]);
  return (
    <Section
      flush
      title="Agents"
      description="Worst first. Each bar is an agent's worst verdict in that slice of time."
      actions={<PeriodSelect shown={slices?.period} />}
    >
      <div className={clsx(columns, "items-end! border-b py-2 text-ink-faint text-xs")}>
        <div className="max-xl:col-span-full">
          <StripLegend />
        </div>
        <div className="max-xl:col-span-full">{slices && <StripAxis data={slices} />}</div>
        <span className="max-xl:hidden">Latest drills</span>
        <span className="text-right max-xl:hidden">Last 35 days</span>
      </div>
      <ul aria-label="Agents" className="divide-y" {...handlers}>
        {ids
          .flatMap((id) => byName.get(id) ?? [])
          .map((trust) => (
            <AgentRow key={trust.agent} trust={trust} slices={slices} />
          ))}
      </ul>
    </Section>
  );
}

function AgentRow({ trust, slices }: { trust: AgentTrust; slices: VerdictSlices | undefined }) {
  const { agent, verdict, reasons, drills, figures, budget } = trust;
  const { resumes, latency } = figures;
  const clean = resumes.total > 0 ? `${formatCount(resumes.succeeded)} of ${formatCount(resumes.total)}` : noData;
  const cause = decidingReason(trust);
  const alsoNow = reasons.find((reason) => reason !== cause && isAboutNow(reason));
  const why = alsoNow ? `${cause?.message} Also: ${alsoNow.message}` : cause?.message;
  return (
    <li className={clsx(columns, "py-2")}>
      <div className="wrap-anywhere max-xl:col-span-full">
        <p className="flex flex-wrap items-center gap-x-2">
          <Link href={`/trust/${agent}`} className="font-medium leading-6 underline-offset-2 hover:underline">
            {agent}
          </Link>
          <VerdictBadge verdict={verdict} />
          {trust.attached && <AttachedMark />}
          {reasons.length > 1 && <span className="text-ink-faint text-xs">{plural(reasons.length, "reason")}</span>}
        </p>
        {/* Its height is fixed, so that a change of reason does not move the rows below. An attached agent's pass needs a second line for its caveat. */}
        <p
          title={why}
          className={clsx("line-clamp-2 h-[2lh] text-ink-soft", !trust.attachedOnly && "sm:line-clamp-1 sm:h-lh")}
        >
          {why}
        </p>
      </div>
      <div className="h-6 max-xl:col-span-full">{slices && <VerdictStrip data={slices} agent={agent} />}</div>
      <DrillStrip drills={drills.slice(-4)} />
      <div className="text-right text-ink-soft text-xs">
        <p>{trust.attachedOnly ? "No resumes to prove" : `Clean resumes: ${clean}`}</p>
        <p className={clsx(latency.total && latency.total.p95Ms > totalOf(budget) && "font-medium text-warn")}>
          Pause p95: {formatDuration(latency.total?.p95Ms)}
          {latency.total && ` of ${formatDuration(totalOf(budget))}`}
        </p>
      </div>
    </li>
  );
}
