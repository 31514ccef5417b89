"use client";

import { useQuery } from "@tanstack/react-query";
import { HoldLine } from "@/components/engine/status/hold-line";
import { Notice } from "@/components/shared/ui/notice";
import { Loaded } from "@/components/shared/ui/states";
import { Time } from "@/components/shared/ui/time";
import { resumePreviewQuery } from "@/lib/client/engine/queries";
import { keepingLastAnswer } from "@/lib/client/shared/query";
import { plural } from "@/lib/domain/shared/format";
import type { RunSummary } from "@/sdk/src/protocol";

/** The holds on a run, newest first. They come from the same query as those that its Resume dialog offers. */
export function HoldList({ run: { id, holdIds } }: { run: RunSummary }) {
  const query = useQuery({ ...resumePreviewQuery(holdIds, [id]), ...keepingLastAnswer });
  return (
    <div>
      <h3 className="font-medium">{plural(holdIds.length, "hold")} on this run</h3>
      <Loaded query={query}>
        {({ lifting }) => (
          <ul
            aria-label="Holds on this run"
            className="wrap-anywhere max-h-40 space-y-1 overflow-y-auto py-1 text-ink-soft"
          >
            {lifting
              .toSorted((a, b) => b.createdAt.localeCompare(a.createdAt))
              .map((hold) => (
                <li key={hold.id}>
                  <Time at={hold.createdAt} /> · <HoldLine hold={hold} />
                </li>
              ))}
          </ul>
        )}
      </Loaded>
    </div>
  );
}

/** For a paused run that has children. Under any other hold, "Paused" speaks for them too. */
export function ChildrenGoOn({ run: { id, holdIds } }: { run: RunSummary }) {
  const lifting = useQuery({ ...resumePreviewQuery(holdIds, [id]), ...keepingLastAnswer }).data?.lifting;
  if (!lifting?.length || !lifting.every(({ scope }) => "effect" in scope)) return null;
  return (
    <Notice tone="warn" title="Its children may still be running">
      It is held at one effect. Each child goes on until it reaches that effect itself.
    </Notice>
  );
}
