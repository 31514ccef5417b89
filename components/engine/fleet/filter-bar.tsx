"use client";

import { useQuery } from "@tanstack/react-query";
import { Repeat, X } from "lucide-react";
import { PauseButton } from "@/components/engine/controls/pause-button";
import { Button } from "@/components/shared/ui/button";
import { Select } from "@/components/shared/ui/field";
import { SearchBox } from "@/components/shared/ui/search-box";
import type { FleetFilters } from "@/lib/client/engine/fleet-filters";
import { toolNamesQuery } from "@/lib/client/engine/usage-queries";
import { callApi } from "@/lib/client/shared/api";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import type { FleetSummary } from "@/lib/contract/engine/dashboard";
import {
  combinationsOf,
  type Label,
  pairOf,
  pairsOf,
  readLabel,
  spellLabel,
  splitPair,
} from "@/lib/domain/shared/labels";

const MOST_PAUSE_BUTTONS = 6;

export function FilterBar({ filters, agents }: { filters: FleetFilters; agents: FleetSummary["agents"] }) {
  const [, setParams] = useUrlParams();
  const { pairs, labels, matching } = filters;
  const { agent = "", kind = "", q = "", tool = "", repeating } = matching;
  const problems = pairs.map(splitPair).filter((label) => typeof label === "string");

  function filterByLabel(text: string): boolean {
    const typed = readLabel(text);
    if (typeof typed === "string") return false;
    void spellLabel(typed, (filters) => callApi("listRuns", filters))
      // The page says for itself that the server is out of reach.
      .catch(() => typed)
      .then((label) => {
        const current = new URLSearchParams(location.search).getAll("label");
        setParams({ q: null, label: [...new Set([...current, pairOf(label)])], cursor: null });
      });
    return true;
  }

  return (
    <div className="flex min-w-0 flex-1 flex-wrap items-center gap-2">
      <SearchBox
        label="Search runs"
        placeholder="Search, or label=value"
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
        {[...new Set([...agents.map(({ name }) => name), agent])].filter(Boolean).map((name) => (
          <option key={name}>{name}</option>
        ))}
      </Select>
      {(kind || agents.some(({ attached }) => attached)) && (
        <Select
          aria-label="Kind of run"
          value={kind}
          className="max-w-32 sm:max-w-44"
          onChange={(event) => setParams({ kind: event.target.value, cursor: null })}
        >
          <option value="">All kinds</option>
          <option value="worker">On workers</option>
          <option value="attached">Attached</option>
        </Select>
      )}
      <ToolSelect tool={tool} agent={matching.agent} />
      <Select
        aria-label="Sort by"
        value={filters.sort}
        className="max-w-36"
        onChange={({ target }) => setParams({ sort: target.value === "newest" ? null : target.value, cursor: null })}
      >
        <option value="newest">Newest first</option>
        <option value="spend">By spend</option>
        <option value="rate">By rate</option>
      </Select>
      <Button
        variant="ghost"
        aria-pressed={Boolean(repeating)}
        className="aria-pressed:bg-warn-soft aria-pressed:text-warn"
        icon={<Repeat />}
        onClick={() => setParams({ repeating: repeating ? null : "true", cursor: null })}
      >
        Repeating
      </Button>
      {pairs.map((pair) => (
        <Chip
          key={pair}
          text={pair}
          onRemove={() => setParams({ label: pairs.filter((other) => other !== pair), cursor: null })}
        />
      ))}
      {filters.list.holdId && <Chip text="Runs of one hold" onRemove={() => setParams({ hold: null, cursor: null })} />}
      {labels.length > 0 && (
        <div className="ml-auto flex flex-wrap justify-end gap-2">
          {agent && <PauseAgentWithLabels agent={agent} labels={labels} />}
          <PauseLabels labels={labels} />
        </div>
      )}
      {problems.length > 0 && (
        <p role="alert" className="wrap-anywhere basis-full text-bad text-xs">
          {problems.join(" ")} The list is not filtered by {problems.length === 1 ? "it" : "them"}.
        </p>
      )}
    </div>
  );
}

function PauseAgentWithLabels({ agent, labels }: { agent: string; labels: Label[] }) {
  const [only] = combinationsOf(labels, 1) ?? [];
  if (!only) return null;
  return (
    <PauseButton
      scope={{ agent, labels: only }}
      className="max-w-64"
      title={`Pauses only the runs of ${agent} with ${pairsOf(only).join(", ")}, including runs that start later.`}
    >
      <span className="truncate">
        Pause {agent} with {labels.length === 1 ? "this label" : "these labels"}
      </span>
    </PauseButton>
  );
}

function ToolSelect({ tool, agent }: { tool: string; agent: string | undefined }) {
  const [, setParams] = useUrlParams();
  const { data } = useQuery(toolNamesQuery(agent));
  const names = new Set([...(data?.names ?? []), tool]);
  return (
    <Select
      aria-label="Tool or model"
      value={tool}
      className="w-32"
      onChange={({ target }) => setParams({ tool: target.value, cursor: null })}
    >
      <option value="">All tools</option>
      {[...names]
        .filter(Boolean)
        .sort()
        .map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
    </Select>
  );
}

/** A hold has one value for each name, so a filter with `team=qa` and `team=ops` has a button for each. */
function PauseLabels({ labels }: { labels: Label[] }) {
  const combinations = combinationsOf(labels, MOST_PAUSE_BUTTONS);
  if (!combinations) return <p className="text-ink-faint text-xs">To pause by label, filter by fewer values.</p>;
  const asOne = labels.length === 1 ? "this label" : "these labels";
  return combinations.map((combination) => {
    const name = pairsOf(combination).join(", ");
    return (
      <PauseButton
        key={name}
        scope={{ labels: combination }}
        className="max-w-56"
        title={`Pauses every run with ${name}, including runs that start later. The other filters do not apply.`}
      >
        <span className="truncate">Pause {combinations.length === 1 ? asOne : name}</span>
      </PauseButton>
    );
  });
}

function Chip({ text, onRemove }: { text: string; onRemove(): void }) {
  return (
    <Button variant="ghost" className="max-w-full bg-muted" aria-label={`Remove the filter ${text}`} onClick={onRemove}>
      <span className="truncate">{text}</span>
      <X aria-hidden />
    </Button>
  );
}
