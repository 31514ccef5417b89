import type { HoldBrief } from "@/lib/domain/dashboard-views";
import type { HoldRecord } from "@/lib/domain/records";
import { iso } from "@/lib/domain/views/time";

export function briefOf({ id, scope, reason, source, placedBy, createdAt }: HoldRecord): HoldBrief {
  return { id, scope, reason, source, placedBy, createdAt: iso(createdAt) };
}
