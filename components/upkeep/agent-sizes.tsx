import { sum } from "d3-array";
import { HardDrive } from "lucide-react";
import { Link } from "@/components/shared/ui/link";
import { Meter } from "@/components/shared/ui/meter";
import { Section } from "@/components/shared/ui/section";
import { EmptyState } from "@/components/shared/ui/states";
import { RowHead, Table, Td, Th, Tr } from "@/components/shared/ui/table";
import type { Storage } from "@/lib/contract/upkeep/storage";
import { formatGrowth, formatSize, HOW_ESTIMATED } from "@/lib/domain/upkeep/storage-words";

export function AgentSizes({ agents }: Pick<Storage, "agents">) {
  const total = sum(agents, ({ bytes }) => bytes);
  return (
    <Section title="By agent" description={HOW_ESTIMATED} flush>
      {agents.length === 0 ? (
        <EmptyState icon={<HardDrive />} title="No runs at the last measurement">
          Start a run, and its agent appears here within a quarter of an hour.
        </EmptyState>
      ) : (
        <Table label="Size by agent" className="tabular-nums">
          <thead>
            <tr>
              <Th>Agent</Th>
              <Th className="w-2/5 max-sm:hidden">Share of all agents</Th>
              <Th className="text-right">Size</Th>
              <Th className="text-right">Growth</Th>
            </tr>
          </thead>
          <tbody>
            {agents.map(({ agent, bytes, growthBytes }) => (
              <Tr key={agent}>
                <RowHead className="wrap-anywhere">
                  <Link href={`/agents/${agent}`} className="font-medium underline-offset-2 hover:underline">
                    {agent}
                  </Link>
                </RowHead>
                <Td className="max-sm:hidden">
                  <span className="flex items-center gap-3">
                    <span className="w-10 text-right text-ink-soft">{Math.round((bytes / total) * 100)}%</span>
                    <Meter parts={[{ tone: "neutral", value: bytes }]} total={total} className="flex-1" />
                  </span>
                </Td>
                <Td className="whitespace-nowrap text-right">{formatSize(bytes)}</Td>
                <Td className="whitespace-nowrap text-right text-ink-soft">{formatGrowth(growthBytes)}</Td>
              </Tr>
            ))}
          </tbody>
        </Table>
      )}
    </Section>
  );
}
