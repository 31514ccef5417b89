"use client";

import { useQuery } from "@tanstack/react-query";
import { ScrollText } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { useState } from "react";
import { Badge } from "@/components/shared/ui/badge";
import { Button } from "@/components/shared/ui/button";
import { CodeBlock } from "@/components/shared/ui/copy";
import { Dialog } from "@/components/shared/ui/dialog";
import { TextLink } from "@/components/shared/ui/link";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Pager } from "@/components/shared/ui/pager";
import { Card } from "@/components/shared/ui/section";
import { EmptyState, Loaded } from "@/components/shared/ui/states";
import { Time } from "@/components/shared/ui/time";
import { actionWords, factsOf } from "@/lib/client/access/audit-words";
import { auditFiltersOf, auditQuery } from "@/lib/client/access/queries";
import type { AuditEntry } from "@/lib/contract/shared/audit";
import { AuditFilters } from "./audit-filters";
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
  const [frozen, setFrozen] = useState<AuditEntry[]>();
  return (
    <ol
      aria-label="Entries"
      className="divide-y"
      onPointerEnter={() => setFrozen(entries)}
      onPointerLeave={() => setFrozen(undefined)}
    >
      {(frozen ?? entries).map((entry) => (
        <EntryRow key={entry.number} entry={entry} />
      ))}
    </ol>
  );
}

function EntryRow({ entry }: { entry: AuditEntry }) {
  const { number, at, actor, action, reason } = entry;
  return (
    <li className="grid grid-cols-[auto_minmax(0,1fr)_auto] items-baseline gap-x-4 px-4 py-2 md:grid-cols-[8rem_12rem_minmax(0,1fr)_auto]">
      <p className="text-ink-soft text-xs">
        <Time at={at} />
      </p>
      <p className="wrap-anywhere">
        {actor.name} {actor.kind === "token" && <Badge>token</Badge>}
      </p>
      <div className="wrap-anywhere max-md:order-last max-md:col-span-3">
        <p>
          <span className="font-medium">{actionWords(action)}</span>
          {reason && <span className="text-ink-soft"> “{reason}”</span>}
        </p>
        <p className="flex flex-wrap gap-x-3 text-ink-soft text-xs">
          {factsOf(entry).map(({ label, text, href }) => (
            <span key={label} className="min-w-0">
              <span className="text-ink-faint">{label}:</span>{" "}
              {href ? (
                <TextLink href={href} className="inline-block leading-6">
                  {text}
                </TextLink>
              ) : (
                <span className="leading-6">{text}</span>
              )}
            </span>
          ))}
        </p>
      </div>
      <Dialog
        wide
        title={`Entry ${number}`}
        trigger={
          <Button size="sm" variant="ghost" aria-label={`Entry #${number} in full`}>
            #{number}
          </Button>
        }
      >
        <CodeBlock label="JSON" code={JSON.stringify(entry, null, 2)} />
      </Dialog>
    </li>
  );
}
