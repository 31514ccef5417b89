"use client";

import { X } from "lucide-react";
import { PauseButton } from "@/components/engine/controls/pause-button";
import { Button } from "@/components/shared/ui/button";
import { Select } from "@/components/shared/ui/field";
import { SearchBox } from "@/components/shared/ui/search-box";
import { type FleetFilters, labelsOf } from "@/lib/client/engine/fleet-filters";
import { useUrlParams } from "@/lib/client/shared/use-url-params";

export function FilterBar({ filters, agents }: { filters: FleetFilters; agents: string[] }) {
  const [, setParams] = useUrlParams();
  const { agent = "", label, q = "" } = filters.matching;
  const labels = label.length > 0 && labelsOf(label);

  function filterByLabel(text: string): boolean {
    if (!labelsOf([text])) return false;
    setParams({ q: null, label: [...new Set([...label, text])], cursor: null });
    return true;
  }

  return (
    <div className="flex min-w-0 flex-1 flex-wrap items-center gap-2">
      <SearchBox
        label="Search runs"
        placeholder="Search, or label=value and Enter"
        value={q}
        className="min-w-0 flex-1 basis-32 sm:max-w-80"
        onSearch={(text) => setParams({ q: text, cursor: null })}
        onEnter={filterByLabel}
      />
      <Select
        aria-label="Agent"
        value={agent}
        className="max-w-32 sm:max-w-44"
        onChange={(event) => setParams({ agent: event.target.value, cursor: null })}
      >
        <option value="">All agents</option>
        {[...new Set([...agents, agent])].filter(Boolean).map((name) => (
          <option key={name}>{name}</option>
        ))}
      </Select>
      {label.map((pair) => (
        <Chip
          key={pair}
          text={pair}
          onRemove={() => setParams({ label: label.filter((other) => other !== pair), cursor: null })}
        />
      ))}
      {filters.list.holdId && <Chip text="Runs of one hold" onRemove={() => setParams({ hold: null, cursor: null })} />}
      {labels && (
        <PauseButton
          scope={{ labels }}
          title="Pauses every run with these labels, including runs that start later. The other filters do not apply."
        >
          Pause {label.length === 1 ? "this label" : "these labels"}
        </PauseButton>
      )}
    </div>
  );
}

function Chip({ text, onRemove }: { text: string; onRemove(): void }) {
  return (
    <Button variant="ghost" className="max-w-full bg-muted" aria-label={`Remove the filter ${text}`} onClick={onRemove}>
      <span className="truncate">{text}</span>
      <X aria-hidden />
    </Button>
  );
}
