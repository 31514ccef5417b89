import { CopyButton } from "@/components/shared/ui/copy";
import { Section } from "@/components/shared/ui/section";

export function TraceSection({ traceId }: { traceId: string }) {
  return (
    <Section title="Trace" actions={<CopyButton text={traceId} label="Copy the trace's id" />}>
      <p className="break-all font-mono text-xs">{traceId}</p>
    </Section>
  );
}
