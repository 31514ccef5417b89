"use client";

import { clsx } from "clsx";
import { HoldToolButton } from "@/components/engine/controls/hold-tool-button";
import { PauseButton } from "@/components/engine/controls/pause-button";
import { Link } from "@/components/shared/ui/link";
import { EmptyState } from "@/components/shared/ui/states";
import { RowHead, Table, Td, Th, Tr } from "@/components/shared/ui/table";
import { useSteadyOrder } from "@/lib/client/shared/use-steady-order";
import { type UsageMeasure, usageMeasures } from "@/lib/contract/engine/codes";
import type { UsageReport } from "@/lib/contract/engine/usage";
import { withParams } from "@/lib/contract/request";
import { tokensOf } from "@/lib/domain/engine/model/usage";
import { TOOL_NAME_LENGTH, TOOLS_PER_AGENT } from "@/lib/domain/engine/usage/tally";
import {
  describeInBrief,
  describeUnpriced,
  formatMeasure,
  measureNames,
  OTHER_TOOLS,
  toolKindNames,
} from "@/lib/domain/engine/usage/words";
import { MinuteBars } from "./minute-bars";

type Item = UsageReport["items"][number];

interface UsageTableProps {
  report: UsageReport;
  by: "agent" | "tool";
  /** The agent that the report is narrowed to. */
  agent?: string | undefined;
  charted: UsageMeasure;
}

/** What to chart when the reader has not chosen: tokens, unless nothing reports any. */
export function usualMeasure({ total }: UsageReport): UsageMeasure {
  if (tokensOf(total) > 0) return "tokens";
  return total.effects >= total.calls ? "effects" : "calls";
}

const keyOf = ({ agent, kind, name }: Item): string => JSON.stringify([agent, kind, name]);
const nameOf = ({ agent, name }: Item): string => agent ?? name ?? OTHER_TOOLS;

/** Each figure is that of the last hour, with its total below it. The charts share one scale. */
export function UsageTable({ report, by, agent, charted }: UsageTableProps) {
  const { items, hasMore } = report;
  const { ids, handlers } = useSteadyOrder(items.map(keyOf), agent);
  if (items.length === 0)
    return (
      <EmptyState title="Nothing has been used yet">Calls and effects appear here within a few seconds.</EmptyState>
    );
  const top = Math.max(...items.flatMap(({ minutes }) => minutes[charted]));
  return (
    <>
      <Table label={`Usage by ${by}`} className="table-fixed" {...handlers}>
        <thead>
          <tr>
            <Th>{by === "agent" ? "Agent" : "Tool or model"}</Th>
            <Th className="w-44 max-lg:hidden">{measureNames[charted]} by minute</Th>
            {usageMeasures.map((measure) => (
              <Th key={measure} className="w-22 text-right max-sm:hidden">
                {measureNames[measure]}
              </Th>
            ))}
            <Th className="w-28">
              <span className="sr-only">Actions</span>
            </Th>
          </tr>
        </thead>
        <tbody>
          {ids
            .flatMap((id) => items.find((item) => keyOf(item) === id) ?? [])
            .map((item) => (
              <Tr key={keyOf(item)} className="h-13">
                <RowHead>
                  <Name item={item} agent={agent} />
                  <p className="text-ink-soft text-xs sm:hidden">{describeInBrief(item.lastHour)}</p>
                </RowHead>
                <Td className="max-lg:hidden">
                  <MinuteBars
                    measure={charted}
                    amounts={item.minutes[charted]}
                    of={nameOf(item)}
                    top={top}
                    height="h-6"
                  />
                </Td>
                {usageMeasures.map((measure) => (
                  <Figure key={measure} item={item} measure={measure} />
                ))}
                <Td className="text-right">
                  <StopButton item={item} within={agent} />
                </Td>
              </Tr>
            ))}
        </tbody>
      </Table>
      {hasMore && (
        <p className="border-t px-4 py-2 text-ink-faint text-xs">These are the {items.length} that have spent most.</p>
      )}
    </>
  );
}

function Name({ item, agent }: { item: Item; agent: string | undefined }) {
  const name = nameOf(item);
  const runs = item.agent ? { agent: item.agent } : item.name && { agent, tool: item.name };
  return (
    <>
      {runs ? (
        <Link
          href={withParams("/", { ...runs, status: "all", sort: "rate" })}
          title={`See the runs of ${name}`}
          className="block truncate font-medium underline-offset-2 hover:underline"
        >
          {name}
        </Link>
      ) : (
        <p title={`The names after an agent's first ${TOOLS_PER_AGENT}`}>{name}</p>
      )}
      {item.kind && <p className="text-ink-faint text-xs">{toolKindNames[item.kind]}</p>}
    </>
  );
}

function Figure({ item: { lastHour, total }, measure }: { item: Item; measure: UsageMeasure }) {
  const [recent, ever] = [formatMeasure(lastHour, measure), formatMeasure(total, measure)];
  const isCost = measure === "costUsd";
  const isNothing = (text: string): boolean => !/[1-9]/.test(text);
  return (
    <Td className="whitespace-nowrap text-right max-sm:hidden" title={isCost ? describeUnpriced(total) : undefined}>
      <p className={clsx(isCost && lastHour.unpriced > 0 ? "text-warn" : isNothing(recent) && "text-ink-faint")}>
        {recent}
      </p>
      {recent !== ever && <p className="text-ink-faint text-xs">{ever} in all</p>}
    </Td>
  );
}

/** Only an effect passes the gate. A name that may have been cut short would hold nothing. */
function StopButton({ item: { agent, kind, name }, within }: { item: Item; within: string | undefined }) {
  if (agent) return <PauseButton scope={{ agent }} size="sm" aria-label={`Pause agent ${agent}`} />;
  if (kind !== "effect" || !name || name.length >= TOOL_NAME_LENGTH) return null;
  return <HoldToolButton effect={name} agent={within} />;
}
