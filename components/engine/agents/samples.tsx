import { Fact, Facts } from "@/components/shared/ui/facts";
import { Section } from "@/components/shared/ui/section";
import { Table, Td, Th, Tr } from "@/components/shared/ui/table";
import { LimitedDuration } from "@/components/shared/ui/time";
import type { AgentDetail } from "@/lib/contract/engine/fleet";
import { totalOf } from "@/lib/domain/engine/model/budget";
import { isOnlyAttached } from "@/lib/domain/engine/views/dashboard";
import { formatCount, formatDuration, plural } from "@/lib/domain/shared/format";

export function GapsSection({ agent: { gaps, settings } }: { agent: AgentDetail }) {
  const limitMs = settings.gapWarnMs;
  return (
    <Section
      title="Checkpoint gaps"
      description={`The longest that each step worked without saving anything. The warning threshold is ${formatDuration(limitMs)}.`}
    >
      <Facts className="grid-cols-2! sm:grid-cols-4!">
        <Fact label="Median">
          <LimitedDuration ms={gaps?.p50Ms} limitMs={limitMs} />
        </Fact>
        <Fact label="95th percentile">
          <LimitedDuration ms={gaps?.p95Ms} limitMs={limitMs} />
        </Fact>
        <Fact label="Longest">
          <LimitedDuration ms={gaps?.maxMs} limitMs={limitMs} />
        </Fact>
        <Fact label="Sample">{gaps ? `Latest ${plural(gaps.count, "step")}` : "No step has finished"}</Fact>
      </Facts>
    </Section>
  );
}

export function EffectsSection({ agent }: { agent: AgentDetail }) {
  const { effects, effectsSampled, settings } = agent;
  const limitMs = isOnlyAttached(agent) ? totalOf(settings.budget) : settings.budget.drainMs;
  const sample =
    effectsSampled > 0 ? ` From the latest ${plural(effectsSampled, "effect")} that succeeded, slowest first.` : "";
  return (
    <Section
      title="Effect durations"
      description={`A pause waits for effects in flight, and its budget allows ${formatDuration(limitMs)} for that.${sample}`}
      flush
    >
      {effects.length === 0 ? (
        <p className="p-4 text-ink-faint">No data: no effect of this agent has succeeded yet.</p>
      ) : (
        <Table label="Effect durations">
          <thead>
            <tr>
              <Th>Effect</Th>
              <Th className="text-right">Sample</Th>
              <Th className="text-right max-sm:hidden">Median</Th>
              <Th className="text-right">95th</Th>
              <Th className="text-right">Longest</Th>
            </tr>
          </thead>
          <tbody>
            {effects.map(({ key, count, p50Ms, p95Ms, maxMs }) => (
              <Tr key={key}>
                <Td className="wrap-anywhere">{key}</Td>
                <Td className="text-right text-ink-soft">{formatCount(count)}</Td>
                <Td className="text-right max-sm:hidden">
                  <LimitedDuration ms={p50Ms} limitMs={limitMs} />
                </Td>
                <Td className="text-right">
                  <LimitedDuration ms={p95Ms} limitMs={limitMs} />
                </Td>
                <Td className="text-right">
                  <LimitedDuration ms={maxMs} limitMs={limitMs} />
                </Td>
              </Tr>
            ))}
          </tbody>
        </Table>
      )}
    </Section>
  );
}
