"use client";

import { ChevronLeft, ChevronRight, X } from "lucide-react";
import { markOf } from "@/components/run/marks";
import { INSPECTOR_ID, useSelection } from "@/components/run/use-selection";
import { Button } from "@/components/ui/button";
import { Section } from "@/components/ui/section";
import type { History } from "@/lib/client/run/history";
import type { Entry } from "@/lib/domain/history/entries";
import type { RunSummary } from "@/sdk/src/protocol";
import { EntryList } from "./entry-list";
import { EntryPanel } from "./entry-panel";

const LATEST_LISTED = 10;

/** The selected mark in full. With none selected, the latest that happened. */
export function Inspector({ run, history }: { run: RunSummary; history: History }) {
  const { selectedId } = useSelection();
  const entry = selectedId === null ? undefined : history.entries.findLast(({ id }) => id === selectedId);
  return (
    <div id={INSPECTOR_ID} tabIndex={-1} className="@container min-w-0 outline-none">
      {entry ? <Selected run={run} entry={entry} history={history} /> : <Latest history={history} />}
    </div>
  );
}

function Selected({ run, entry, history }: { run: RunSummary; entry: Entry; history: History }) {
  const { select, inspect } = useSelection();
  const lane = history.entries.filter(({ track }) => track === entry.track);
  const place = lane.indexOf(entry);
  const steps = [
    { label: "Previous in this lane", icon: <ChevronLeft />, to: lane[place - 1] },
    { label: "Next in this lane", icon: <ChevronRight />, to: lane[place + 1] },
  ];
  return (
    <Section
      title={<span aria-live="polite">{markOf(entry).name}</span>}
      actions={
        <div className="flex">
          {steps.map(({ label, icon, to }) => (
            <Button
              key={label}
              variant="ghost"
              size="icon"
              aria-label={label}
              title={label}
              icon={icon}
              disabledReason={to ? undefined : "There are no more in this lane."}
              onClick={() => to && select(to.id)}
            />
          ))}
          <Button
            variant="ghost"
            size="icon"
            aria-label="Close the inspector"
            icon={<X />}
            onClick={() => inspect(null)}
          />
        </div>
      }
    >
      <div key={entry.id} className="flex flex-col gap-4">
        <EntryPanel run={run} entry={entry} history={history} />
      </div>
    </Section>
  );
}

function Latest({ history: { entries } }: { history: History }) {
  const { inspect } = useSelection();
  const checkpoint = entries.findLast(({ track }) => track === "checkpoints");
  const latest = entries.slice(-3 * LATEST_LISTED).filter(({ track }) => track !== "steps");
  return (
    <Section
      title="Latest"
      description="Pick a row, or a mark on the timeline, to inspect it."
      actions={
        <Button
          size="sm"
          disabledReason={checkpoint ? undefined : "It has no checkpoint yet."}
          onClick={() => checkpoint && inspect(checkpoint.id)}
        >
          Latest checkpoint
        </Button>
      }
    >
      <EntryList label="Latest, newest first" entries={latest.slice(-LATEST_LISTED).reverse()} />
    </Section>
  );
}
