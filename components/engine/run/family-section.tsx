"use client";

import { useQuery } from "@tanstack/react-query";
import { RunLink } from "@/components/engine/status/run-link";
import { StatusBadge } from "@/components/engine/status/status-badge";
import { Button } from "@/components/shared/ui/button";
import { Section } from "@/components/shared/ui/section";
import { Loaded } from "@/components/shared/ui/states";
import { childrenQuery, summaryQuery } from "@/lib/client/engine/run/queries";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import type { RunSummary } from "@/sdk/src/protocol";

export function FamilySection({ run, hasChildren }: { run: RunSummary; hasChildren: boolean }) {
  if (!run.parentId && !hasChildren) return null;
  return (
    <Section
      title="Parent and children"
      description="Pausing or killing a run does the same to all its descendants. A hold on one effect does not."
      flush
    >
      <div className="divide-y">
        {run.parentId && <Parent parentId={run.parentId} />}
        {hasChildren && <Children parentId={run.id} />}
      </div>
    </Section>
  );
}

function Parent({ parentId }: { parentId: string }) {
  return (
    <Loaded query={useQuery(summaryQuery(parentId))}>
      {({ items }) => <Relatives relation="Parent" runs={items} />}
    </Loaded>
  );
}

function Children({ parentId }: { parentId: string }) {
  const [params, setParams] = useUrlParams();
  const cursor = params.get("children");
  return (
    <Loaded query={useQuery(childrenQuery(parentId, cursor))}>
      {({ items, nextCursor }) => (
        <>
          <Relatives relation="Child" runs={items} />
          {(cursor || nextCursor) && (
            <div className="px-2 py-1">
              <Button variant="ghost" size="sm" onClick={() => setParams({ children: nextCursor })}>
                {nextCursor ? "Older children" : "Back to the newest"}
              </Button>
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}

function Relatives({ relation, runs }: { relation: string; runs: RunSummary[] }) {
  return (
    <ul className="divide-y">
      {runs.map((run) => (
        <li key={run.id} className="flex items-center gap-2 px-4 py-2">
          <span className="w-10 shrink-0 text-ink-faint text-xs">{relation}</span>
          <RunLink run={run} className="mr-auto min-w-0" />
          <StatusBadge run={run} />
        </li>
      ))}
    </ul>
  );
}
