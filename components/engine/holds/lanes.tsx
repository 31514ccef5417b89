"use client";

import { BurnBar, BurnFigure } from "@/components/engine/status/budget-burn";
import { RunLink } from "@/components/engine/status/run-link";
import { StatusBadge } from "@/components/engine/status/status-badge";
import { TextLink } from "@/components/shared/ui/link";
import { Section } from "@/components/shared/ui/section";
import { RowHead, Table, Td, Th, Tr } from "@/components/shared/ui/table";
import { useSteadyOrder } from "@/lib/client/shared/use-steady-order";
import type { HoldProgress, Lane } from "@/lib/contract/engine/dashboard";
import { plural } from "@/lib/domain/shared/format";
import { LaneDetail } from "./lane-detail";

export function Lanes({ progress: { hold, lanes } }: { progress: HoldProgress }) {
  const { ids, handlers } = useSteadyOrder(lanes.map(({ run }) => run.id));
  const placeOf = ({ run }: Lane) => (ids.includes(run.id) ? ids.indexOf(run.id) : ids.length);
  const total = hold.counts.total + hold.counts.finished + hold.counts.released;
  return (
    <Section
      flush
      title="Runs"
      actions={
        <span className="text-ink-faint text-xs">
          {total > lanes.length ? `The worst ${lanes.length}. ` : "Worst first. "}
          <TextLink href={`/?status=all&hold=${hold.id}`}>See {plural(total, "run")} in the fleet</TextLink>
        </span>
      }
    >
      <Table label="Runs under this hold" className="table-fixed" {...handlers}>
        <thead>
          <tr>
            <Th className="md:w-56">Run</Th>
            <Th className="w-42">State</Th>
            <Th className="max-md:hidden">Detail</Th>
            <Th className="w-[30%] max-md:hidden">Time to stop</Th>
          </tr>
        </thead>
        <tbody>
          {lanes
            .toSorted((a, b) => placeOf(a) - placeOf(b))
            .map((lane) => (
              <LaneRow key={lane.run.id} lane={lane} holdId={hold.id} />
            ))}
        </tbody>
      </Table>
    </Section>
  );
}

function LaneRow({ lane, holdId }: { lane: Lane; holdId: string }) {
  const { run, pause } = lane;
  const detail = <LaneDetail lane={lane} holdId={holdId} />;
  return (
    <Tr className="md:h-12">
      <RowHead>
        <RunLink run={run} />
        <div className="wrap-anywhere text-ink-soft text-xs md:hidden">{detail}</div>
      </RowHead>
      <Td>
        <StatusBadge run={run} />
        {pause && (
          <div className="mt-0.5 text-ink-faint text-xs md:hidden">
            <BurnFigure pause={pause} />
          </div>
        )}
      </Td>
      <Td className="text-ink-soft max-md:hidden">
        <div className="wrap-anywhere line-clamp-2">{detail}</div>
      </Td>
      <Td className="max-md:hidden">
        {pause && (
          <div className="flex items-center gap-3">
            <BurnBar pause={pause} />
            <span className="w-24 shrink-0 text-right text-ink-soft text-xs">
              <BurnFigure pause={pause} />
            </span>
          </div>
        )}
      </Td>
    </Tr>
  );
}
