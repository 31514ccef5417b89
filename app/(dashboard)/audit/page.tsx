import { AdminsOnly } from "@/app/_server/admins-only";
import { requireCaller } from "@/app/_server/caller";
import { Prefetched, seed, seedIfValid } from "@/app/_server/prefetched";
import { readSearch, type SearchParams } from "@/app/_server/search";
import { AuditTrail } from "@/components/audit/audit-trail";
import { auditChoicesQuery, auditFiltersOf, auditQuery } from "@/lib/client/access-queries";
import { may } from "@/lib/domain/access";
import { listAudit, listAuditChoices } from "@/lib/services/audit/list";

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
