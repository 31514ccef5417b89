"use client";

import { useQuery } from "@tanstack/react-query";
import { Download, History as HistoryIcon } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { describeFindings, OutcomeBadge, ReviewBadge } from "@/components/assurance/reviews/badges";
import { Badge } from "@/components/shared/ui/badge";
import { buttonStyle } from "@/components/shared/ui/button-style";
import { Link } from "@/components/shared/ui/link";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Pager } from "@/components/shared/ui/pager";
import { Card } from "@/components/shared/ui/section";
import { EmptyState, Loaded } from "@/components/shared/ui/states";
import { Table, Td, Th, Tr } from "@/components/shared/ui/table";
import { Time } from "@/components/shared/ui/time";
import { historyParamsOf, historyQuery } from "@/lib/client/assurance/queries";
import { urlOf } from "@/lib/client/shared/api";
import { keepingLastAnswer } from "@/lib/client/shared/query";
import type { HistoryRow } from "@/lib/contract/assurance/history";
import { describeScope } from "@/lib/domain/engine/model/scope";
import { describeTimeToStop } from "@/lib/domain/engine/views/hold-time";
import { describePlacer } from "@/lib/domain/engine/views/hold-words";
import { formatCount, noData } from "@/lib/domain/shared/format";
import { Filters } from "./filters";

export function History() {
  const { cursor, ...filters } = historyParamsOf(useSearchParams());
  const query = useQuery({ ...historyQuery({ ...filters, cursor }), ...keepingLastAnswer });
  return (
    <Page>
      <PageHeader
        title="History"
        description="Every hold and kill. Open a hold for its review."
        actions={
          <a href={urlOf("exportHistory", filters)} download="history.csv" className={buttonStyle()}>
            <Download aria-hidden />
            Export CSV
          </a>
        }
      />
      <Filters filters={filters} />
      <Card className="overflow-clip">
        <Loaded query={query}>
          {({ items }) =>
            items.length > 0 ? <HistoryTable rows={items} /> : <Empty isFiltered={Object.keys(filters).length > 0} />
          }
        </Loaded>
        <Pager nextCursor={query.data?.nextCursor ?? null} />
      </Card>
    </Page>
  );
}

function Empty({ isFiltered }: { isFiltered: boolean }) {
  return (
    <EmptyState icon={<HistoryIcon />} title={isFiltered ? "Nothing matches" : "Nothing has been paused yet"}>
      {isFiltered ? "Widen the filters, or clear them." : "Pause a run from the fleet, and its review will be here."}
    </EmptyState>
  );
}

function HistoryTable({ rows }: { rows: HistoryRow[] }) {
  return (
    <Table label="Holds and kills" className="table-fixed">
      <thead>
        <tr>
          <Th>Hold or kill</Th>
          <Th className="w-32 lg:w-[28%]">Outcome</Th>
          <Th className="w-16 text-right max-md:hidden">Runs</Th>
          <Th className="w-32 text-right max-md:hidden">Time to stop</Th>
          <Th className="w-40 text-right max-sm:hidden">When</Th>
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <Row key={row.id} row={row} />
        ))}
      </tbody>
    </Table>
  );
}

/**
 * A hold links to its review. A kill has none, so it links to its run, to the review of a hold that it followed, or to
 * the list of killed runs.
 */
function hrefOf({ kind, scope, holdId }: HistoryRow): string {
  if (kind === "kill" && "runIds" in scope && scope.runIds.length === 1) return `/runs/${scope.runIds[0]}`;
  return holdId ? `/holds/${holdId}/review` : "/?status=killed";
}

function timeToStop({ kind, outcome, totalMs, budgetMs, overBudget }: HistoryRow): string {
  if (kind === "kill") return "";
  if (totalMs === null) return outcome === null ? noData : "not yet";
  return describeTimeToStop(totalMs, budgetMs, overBudget);
}

function Row({ row }: { row: HistoryRow }) {
  const { kind, scope, source, agents, outcome, findings, runs } = row;
  const whose = "runIds" in scope && agents.length > 0 ? ` (${agents.join(", ")})` : "";
  const placer = source === "drill" ? row.by.name : describePlacer({ ...row, placedBy: row.by });
  return (
    <Tr>
      <Td>
        <div className="flex items-center gap-2">
          <Link href={hrefOf(row)} className="truncate font-medium underline-offset-2 hover:underline">
            {describeScope(scope)}
            {whose}
          </Link>
          {source === "drill" && <Badge>Drill</Badge>}
          {kind === "hold" && row.releasedAt === null && <Badge tone="held">Standing</Badge>}
        </div>
        <p className="truncate text-ink-faint text-xs">
          {placer} · {row.reason ?? "no reason given"}
        </p>
        <p className="text-ink-faint text-xs sm:hidden">
          <Time at={row.createdAt} />
        </p>
      </Td>
      <Td>
        <div className="flex flex-wrap gap-1">
          {outcome ? <OutcomeBadge outcome={outcome} /> : <span className="text-ink-faint">{noData}</span>}
          <ReviewBadge status={row.review} />
        </div>
        <p title={describeFindings(findings)} className="truncate text-ink-faint text-xs max-lg:hidden">
          {describeFindings(findings)}
        </p>
      </Td>
      <Td className="text-right max-md:hidden">{runs === null ? "" : formatCount(runs)}</Td>
      <Td className="text-right max-md:hidden">{timeToStop(row)}</Td>
      <Td className="text-right text-ink-soft max-sm:hidden">
        <Time at={row.createdAt} />
      </Td>
    </Tr>
  );
}
