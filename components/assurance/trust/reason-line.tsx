import { TextLink } from "@/components/shared/ui/link";
import type { TrustReason } from "@/lib/contract/assurance/trust";

/** One reason for a verdict, with a link to its evidence. */
export function ReasonLine({ reason: { message, drillId, runId } }: { reason: Omit<TrustReason, "nextStep"> }) {
  return (
    <p>
      {message} {drillId && <TextLink href={`/drills/${drillId}`}>Open the drill</TextLink>}
      {runId && <TextLink href={`/runs/${runId}`}>Open the run</TextLink>}
    </p>
  );
}
