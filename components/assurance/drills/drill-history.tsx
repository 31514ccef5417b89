"use client";

import { useQuery } from "@tanstack/react-query";
import { FilterSelect } from "@/components/shared/ui/filter-fields";
import { Link } from "@/components/shared/ui/link";
import { Pager } from "@/components/shared/ui/pager";
import { Section } from "@/components/shared/ui/section";
import { EmptyState, Loaded } from "@/components/shared/ui/states";
import { Table, Td, Th, Tr } from "@/components/shared/ui/table";
import { Ago } from "@/components/shared/ui/time";
import { describeTrigger, kindWords, stageWords } from "@/lib/client/assurance/drill-words";
import { drillFiltersOf, drillsQuery } from "@/lib/client/assurance/queries";
import { keepingLastAnswer } from "@/lib/client/shared/query";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import { drillStatuses } from "@/lib/contract/assurance/codes";
import type { Drill } from "@/lib/contract/assurance/drills";
import { DrillBadge, DrillCaveats, drillLooks } from "./shared/drill-badge";

export function DrillHistory() {
  const [params, setParams] = useUrlParams();
  const filters = drillFiltersOf(params);
  const query = useQuery({ ...drillsQuery(filters), ...keepingLastAnswer });
  return (
    <Section
      flush
      title="Past drills"
      actions={
        <FilterSelect
          label="Filter by result"
          any="Any result"
          value={filters.status}
          options={drillStatuses.map((status) => [status, drillLooks[status].label])}
          onChange={(status) => setParams({ status, cursor: null })}
        />
      }
    >
      <Loaded query={query}>
        {({ items, nextCursor }) => (
          <>
            {items.length > 0 ? (
              <DrillTable drills={items} />
            ) : filters.agent || filters.status ? (
              <EmptyState title="No drill matches">Widen the filters to see more.</EmptyState>
            ) : (
              <EmptyState title="No drill has run yet">
                Run one now. An agent is unproven until one has passed.
              </EmptyState>
            )}
            <Pager nextCursor={nextCursor} />
          </>
        )}
      </Loaded>
    </Section>
  );
}

function DrillTable({ drills }: { drills: Drill[] }) {
  return (
    <Table label="Drills" className="md:table-fixed">
      <thead>
        <tr>
          <Th className="w-full md:w-[24%]">Drill</Th>
          <Th className="md:w-48">Result</Th>
          <Th className="max-md:hidden">What it found</Th>
          <Th className="w-32 max-lg:hidden">Started by</Th>
          <Th className="text-right md:w-32">When</Th>
        </tr>
      </thead>
      <tbody>
        {drills.map((drill) => (
          <Tr key={drill.id}>
            <Td>
              <Link href={`/drills/${drill.id}`} className="wrap-anywhere underline-offset-2 hover:underline">
                <span className="font-medium">{drill.agent}</span>{" "}
                <span className="inline-block text-ink-faint">{kindWords[drill.kind].name.toLowerCase()}</span>
              </Link>
            </Td>
            <Td>
              <span className="flex flex-wrap gap-1">
                <DrillBadge status={drill.status} />
                <DrillCaveats drill={drill} />
              </span>
            </Td>
            <Td className="truncate text-ink-soft max-md:hidden" title={drill.summary ?? undefined}>
              {drill.stage ? stageWords[drill.stage] : drill.summary}
            </Td>
            <Td className="truncate text-ink-soft max-lg:hidden">{describeTrigger(drill)}</Td>
            <Td className="text-right text-ink-soft">
              <Ago at={drill.createdAt} />
            </Td>
          </Tr>
        ))}
      </tbody>
    </Table>
  );
}
