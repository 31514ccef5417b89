import { AdminsOnly } from "@/app/_server/admins-only";
import { Prefetched, seed, seedIfValid } from "@/app/_server/prefetched";
import { readSearch, type SearchParams } from "@/app/_server/search";
import { AuditTrail } from "@/components/access/audit/audit-trail";
import { requireCaller } from "@/lib/actions/shared/caller";
import { auditChoicesQuery, auditFiltersOf, auditQuery } from "@/lib/client/access/queries";
import { may } from "@/lib/domain/shared/actors";
import { listAuditChoices } from "@/lib/services/access/audit/choices";
import { listAudit } from "@/lib/services/access/audit/list";

export const metadata = { title: "Audit trail" };

export default async function AuditPage({ searchParams }: { searchParams: SearchParams }) {
  const caller = await requireCaller();
  if (!may(caller.actor.role, "administer")) return <AdminsOnly title="Audit trail" />;
  const filters = auditFiltersOf(await readSearch(searchParams));
  const entries = await seedIfValid(auditQuery(filters), listAudit(caller, filters));
  return (
    <Prefetched seeds={[...entries, seed(auditChoicesQuery, await listAuditChoices(caller))]}>
      <AuditTrail />
    </Prefetched>
  );
}
