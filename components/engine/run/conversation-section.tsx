"use client";

import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { RunLink } from "@/components/engine/status/run-link";
import { StatusBadge } from "@/components/engine/status/status-badge";
import { TextLink } from "@/components/shared/ui/link";
import { Section } from "@/components/shared/ui/section";
import { Loaded } from "@/components/shared/ui/states";
import { Time } from "@/components/shared/ui/time";
import { turnsQuery } from "@/lib/client/engine/run/queries";
import { pairOf } from "@/lib/domain/shared/labels";
import { CONVERSATION_LABEL, type RunSummary } from "@/sdk/src/protocol";

/** A child run inherits the label, but is part of its ancestor's turn. */
export function ConversationSection({ run }: { run: RunSummary }) {
  const value = run.labels[CONVERSATION_LABEL];
  return value && !run.parentId ? <Turns run={run} label={pairOf({ name: CONVERSATION_LABEL, value })} /> : null;
}

function Turns({ run, label }: { run: RunSummary; label: string }) {
  const all = <TextLink href={`/?${new URLSearchParams({ status: "all", label })}`}>All its runs</TextLink>;
  return (
    <Section title="Conversation" description="Its turns, oldest first." actions={all} flush>
      <Loaded query={useQuery(turnsQuery(label))}>
        {({ items, nextCursor }) => (
          <ol aria-label="Turns" className="divide-y">
            {!items.some(({ id }) => id === run.id) && <Turn turn={run} isThis />}
            {nextCursor && <li className="px-4 py-2 text-ink-faint text-xs">The latest {items.length} turns:</li>}
            {items.toReversed().map((turn) => (
              <Turn key={turn.id} turn={turn.id === run.id ? run : turn} isThis={turn.id === run.id} />
            ))}
          </ol>
        )}
      </Loaded>
    </Section>
  );
}

function Turn({ turn, isThis }: { turn: RunSummary; isThis: boolean }) {
  return (
    <li
      aria-current={isThis ? "page" : undefined}
      className={clsx("flex items-center gap-2 px-4 py-2", isThis && "bg-canvas")}
    >
      <div className="mr-auto flex min-w-0 flex-col items-start">
        {isThis ? <span className="font-medium">This run</span> : <RunLink run={turn} />}
        <span className="text-ink-faint text-xs">
          <Time at={turn.createdAt} />
        </span>
      </div>
      <StatusBadge run={turn} />
    </li>
  );
}
