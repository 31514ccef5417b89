"use client";

import { useQuery } from "@tanstack/react-query";
import { Bell, BellRing, CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { AttachedMark } from "@/components/engine/status/attached-mark";
import { runName } from "@/components/engine/status/run-link";
import { ScopeName } from "@/components/engine/status/scope-name";
import { StatusBadge } from "@/components/engine/status/status-badge";
import { Badge } from "@/components/shared/ui/badge";
import { Button } from "@/components/shared/ui/button";
import { Link } from "@/components/shared/ui/link";
import { Popover, PopoverClose } from "@/components/shared/ui/popover";
import { EmptyState } from "@/components/shared/ui/states";
import { Ago } from "@/components/shared/ui/time";
import { REPEATING_RUNS_PATH } from "@/lib/client/engine/fleet-filters";
import { overviewQuery } from "@/lib/client/engine/queries";
import { useIsStale } from "@/lib/client/shared/live/provider";
import { REPEATING_FROM } from "@/lib/domain/engine/rules/loops";
import { describeRepeatingRuns } from "@/lib/domain/engine/usage/words";
import { describeWaitingRepeats } from "@/lib/domain/engine/views/attached-words";
import { agentsHeld } from "@/lib/domain/engine/views/dashboard";
import { describePlacer } from "@/lib/domain/engine/views/hold-words";
import { formatCount } from "@/lib/domain/shared/format";

export function Attention() {
  const { attention, agentsOfRuns, repeatingRuns = 0 } = useQuery(overviewQuery).data ?? {};
  const { runs = [], tripped = [], forgotten = [], total: stuck = 0 } = attention ?? {};
  const total = stuck + repeatingRuns;
  const isStale = useIsStale();
  const unlisted = stuck - runs.length - tripped.length - forgotten.length;
  const trigger = (
    <Button
      id="attention"
      variant={total > 0 ? "danger" : "ghost"}
      size="sm"
      aria-label={`Needs attention: ${formatCount(total)}`}
      icon={total > 0 ? <BellRing /> : <Bell />}
    >
      {total > 0 && formatCount(total)}
    </Button>
  );
  return (
    <Popover label="Needs attention" trigger={trigger}>
      <h2 className="px-4 py-2.5 font-medium">Needs attention</h2>
      {isStale && (
        <p className="border-t px-4 py-2.5 text-warn">This page is not live, so this list may be incomplete.</p>
      )}
      {total === 0 && !isStale && (
        <div className="border-t">
          <EmptyState icon={<CircleCheck />} title="Nothing needs attention">
            Runs that are overdue, blocked, in doubt, repeating themselves or waiting for a verdict, and holds that a
            rule placed or that have stood for over an hour, appear here.
          </EmptyState>
        </div>
      )}
      <ul>
        {runs.map((run) => (
          <Item
            key={run.id}
            href={run.status === "pausing" && run.holdIds[0] ? `/holds/${run.holdIds[0]}` : `/runs/${run.id}`}
            title={
              <>
                {runName(run)} {run.session && <AttachedMark compact />}
              </>
            }
            badge={<StatusBadge run={run} />}
          >
            {run.overdue?.cause ?? run.blockers[0]?.message ?? run.doubts?.[0]?.message ?? describeWaitingRepeats(run)}
          </Item>
        ))}
        {tripped.map((hold) => (
          <Item
            key={hold.id}
            href={`/holds/${hold.id}`}
            title={<ScopeName scope={hold.scope} agents={agentsHeld(hold.scope, agentsOfRuns)} />}
            badge={<Badge tone="warn">Rule tripped</Badge>}
          >
            {describePlacer(hold)} placed this hold <Ago at={hold.createdAt} />. {hold.reason}
          </Item>
        ))}
        {repeatingRuns > 0 && (
          <Item
            href={REPEATING_RUNS_PATH}
            title={describeRepeatingRuns(repeatingRuns)}
            badge={<Badge tone="warn">Loop?</Badge>}
          >
            The same effects or tool calls, {REPEATING_FROM} times in a row or more.
          </Item>
        )}
        {forgotten.map((hold) => (
          <Item
            key={hold.id}
            href={`/holds/${hold.id}`}
            title={<ScopeName scope={hold.scope} agents={agentsHeld(hold.scope, agentsOfRuns)} />}
            badge={<Badge tone="warn">Forgotten?</Badge>}
          >
            {describePlacer(hold)} placed this hold <Ago at={hold.createdAt} />, with no end time.
          </Item>
        ))}
      </ul>
      {unlisted > 0 && (
        <p className="border-t px-4 py-2 text-ink-faint text-xs">
          And {formatCount(unlisted)} more. Filter the fleet by state to see them.
        </p>
      )}
    </Popover>
  );
}

function Item(props: { href: string; title: ReactNode; badge: ReactNode; children: ReactNode }) {
  return (
    <li className="border-t">
      <PopoverClose>
        <Link href={props.href} className="block px-4 py-2.5 -outline-offset-2 hover:bg-muted">
          <span className="flex items-center justify-between gap-3">
            <span className="truncate font-medium">{props.title}</span>
            {props.badge}
          </span>
          <span className="wrap-anywhere line-clamp-2 text-ink-soft">{props.children}</span>
        </Link>
      </PopoverClose>
    </li>
  );
}
