"use client";

import { useQuery } from "@tanstack/react-query";
import { History as HistoryIcon } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { describeFindings, OutcomeBadge, ReviewBadge } from "@/components/assurance/reviews/badges";
import { AttachedMark } from "@/components/engine/status/attached-mark";
import { ScopeName } from "@/components/engine/status/scope-name";
import { Badge } from "@/components/shared/ui/badge";
import { CsvLink } from "@/components/shared/ui/download";
import { Link } from "@/components/shared/ui/link";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Pager } from "@/components/shared/ui/pager";
import { Card } from "@/components/shared/ui/section";
import { EmptyState, Loaded } from "@/components/shared/ui/states";
import { Table, Td, Th, Tr } from "@/components/shared/ui/table";
import { Time, useTimeZone } from "@/components/shared/ui/time";
import { historyParamsOf, historyQuery } from "@/lib/client/assurance/queries";
import { useUrlOf } from "@/lib/client/shared/navigation";
import { keepingLastAnswer } from "@/lib/client/shared/query";
import type { HistoryRow } from "@/lib/contract/assurance/history";
import { pathOfRow, timeToStopOfRow } from "@/lib/domain/assurance/reviews/history-words";
import { describeEnding } from "@/lib/domain/engine/views/hold-story";
import { describePlacer } from "@/lib/domain/engine/views/hold-words";
import { formatCount, formatDuration, noData } from "@/lib/domain/shared/format";
import { Filters } from "./filters";

export function History() {
  const { cursor, ...filters } = historyParamsOf(useSearchParams());
  const query = useQuery({ ...historyQuery({ ...filters, cursor }), ...keepingLastAnswer });
  const timeZone = useTimeZone();
  const urlOf = useUrlOf();
  return (
    <Page>
      <PageHeader
        title="History"
        description="Every hold and kill. Open a hold for its review."
        actions={<CsvLink href={urlOf("exportHistory", { ...filters, timeZone })} name="history" />}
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

function Row({ row }: { row: HistoryRow }) {
  const { kind, scope, source, agents, outcome, findings, runs } = row;
  const heldMs = row.releasedAt ? Date.parse(row.releasedAt) - Date.parse(row.createdAt) : null;
  const ending = source !== "drill" && describeEnding(row, `after ${formatDuration(heldMs)}`);
  const placer = source === "drill" ? row.by.name : describePlacer({ ...row, placedBy: row.by });
  return (
    <Tr>
      <Td>
        <div className="flex flex-wrap items-center gap-x-2">
          <Link
            href={pathOfRow(row)}
            className="wrap-anywhere line-clamp-2 font-medium underline-offset-2 hover:underline"
          >
            <ScopeName isPart scope={scope} agents={agents} />
          </Link>
          {source === "drill" && <Badge>Drill</Badge>}
          {row.attachedRuns > 0 && <AttachedMark />}
          {kind === "hold" && row.releasedAt === null && <Badge tone="held">Standing</Badge>}
        </div>
        <p className="wrap-anywhere line-clamp-2 text-ink-faint text-xs">
          {placer} · {row.reason ?? "no reason given"}
        </p>
        {ending && <p className="wrap-anywhere line-clamp-2 text-ink-faint text-xs">{ending}</p>}
        <p className="text-ink-faint text-xs sm:hidden">
          <Time at={row.createdAt} />
        </p>
      </Td>
      <Td>
        <div className="flex flex-wrap gap-1">
          {outcome ? <OutcomeBadge outcome={outcome} /> : <span className="text-ink-faint">{noData}</span>}
          <ReviewBadge status={row.review} />
        </div>
        <p className="text-ink-faint text-xs max-lg:hidden">{describeFindings(findings)}</p>
      </Td>
      <Td className="text-right max-md:hidden">{runs === null ? "" : formatCount(runs)}</Td>
      <Td className="text-right max-md:hidden">{timeToStopOfRow(row)}</Td>
      <Td className="text-right text-ink-soft max-sm:hidden">
        <Time at={row.createdAt} />
      </Td>
    </Tr>
  );
}
