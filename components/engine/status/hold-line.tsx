import { TextLink } from "@/components/shared/ui/link";
import type { HoldBrief } from "@/lib/contract/engine/dashboard";
import { describeScope } from "@/lib/domain/engine/model/scope";
import { describePlacer } from "@/lib/domain/engine/views/hold-words";

/** A link to a hold, with who placed it and why. */
export function HoldLine({ hold }: { hold: HoldBrief }) {
  return (
    <>
      <TextLink href={`/holds/${hold.id}`}>{describeScope(hold.scope)}</TextLink> · {describePlacer(hold)} ·{" "}
      {hold.reason ?? "no reason given"}
    </>
  );
}
