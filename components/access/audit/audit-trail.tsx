"use client";

import { useQuery } from "@tanstack/react-query";
import { ScrollText } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { useState } from "react";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Pager } from "@/components/shared/ui/pager";
import { Card } from "@/components/shared/ui/section";
import { EmptyState, Loaded } from "@/components/shared/ui/states";
import { auditFiltersOf, auditQuery } from "@/lib/client/access/queries";
import type { AuditEntry } from "@/lib/domain/shared/audit";
import { AuditFilters } from "./audit-filters";
import { EntryRow } from "./entry-row";
import { useVerification } from "./verification";

export function AuditTrail() {
  const filters = auditFiltersOf(useSearchParams());
  const query = useQuery(auditQuery(filters));
  const verification = useVerification();
  const isFiltered = Object.values(filters).some(Boolean);
  return (
    <Page>
      <PageHeader
        title="Audit trail"
        description="Every command and change of settings: who, when and why. Entries are chained by their hashes."
        actions={verification.button}
      />
      {verification.result}
      <Card className="overflow-clip">
        <AuditFilters />
        <Loaded query={query}>
          {({ items }) =>
            items.length > 0 ? (
              <Entries key={JSON.stringify(filters)} entries={items} />
            ) : (
              <EmptyState icon={<ScrollText />} title={isFiltered ? "No entry matches" : "Nothing has been done yet"}>
                {isFiltered ? "Clear a filter to see more." : "Each command will appear here as it is given."}
              </EmptyState>
            )
          }
        </Loaded>
        <Pager nextCursor={query.data?.nextCursor ?? null} />
      </Card>
    </Page>
  );
}

/** New entries wait while the pointer is on the list, so that no row moves under it. */
function Entries({ entries }: { entries: AuditEntry[] }) {
  const [held, setHeld] = useState<AuditEntry[]>();
  return (
    <ol
      aria-label="Entries"
      className="divide-y"
      onPointerEnter={() => setHeld(entries)}
      onPointerLeave={() => setHeld(undefined)}
    >
      {(held ?? entries).map((entry) => (
        <EntryRow key={entry.number} entry={entry} />
      ))}
    </ol>
  );
}
