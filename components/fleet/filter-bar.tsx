"use client";

import { Search, X } from "lucide-react";
import { useEffect, useRef } from "react";
import { PauseButton } from "@/components/commands/pause-button";
import { Button } from "@/components/ui/button";
import { Input, Select } from "@/components/ui/field";
import { Form } from "@/components/ui/form";
import { type FleetFilters, labelsOf } from "@/lib/client/fleet-filters";
import { useUrlParams } from "@/lib/client/use-url-params";

const TYPING_MS = 200;

export function FilterBar({ filters, agents }: { filters: FleetFilters; agents: string[] }) {
  const [, setParams] = useUrlParams();
  const { agent = "", label, q = "" } = filters.matching;
  const labels = label.length > 0 && labelsOf(label);
  return (
    <div className="flex min-w-0 flex-1 flex-wrap items-center gap-2">
      <SearchBox q={q} label={label} />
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
        <PauseButton scope={{ labels }} title="Every run so labelled, now or later, whatever the other filters">
          Pause {label.length === 1 ? "this label" : "these labels"}
        </PauseButton>
      )}
    </div>
  );
}

function SearchBox({ q, label }: { q: string; label: string[] }) {
  const [, setParams] = useUrlParams();
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  useEffect(() => () => clearTimeout(timer.current), []);
  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = q;
  }, [q]);

  function submit(text: string) {
    clearTimeout(timer.current);
    if (!labelsOf([text]) || !input.current) return setParams({ q: text, cursor: null });
    input.current.value = "";
    setParams({ q: null, label: [...new Set([...label, text])], cursor: null });
  }

  return (
    <Form
      role="search"
      className="relative min-w-0 flex-1 basis-32 sm:max-w-80"
      onSubmit={(field) => submit(field("q").trim())}
    >
      <Search aria-hidden className="absolute top-1/2 left-2.5 size-3.5 -translate-y-1/2 text-ink-faint" />
      <Input
        ref={input}
        type="search"
        name="q"
        aria-label="Search runs"
        placeholder="Search, or label=value and Enter"
        defaultValue={q}
        maxLength={200}
        autoComplete="off"
        className="w-full text-ellipsis pl-8"
        onChange={({ target }) => {
          clearTimeout(timer.current);
          timer.current = setTimeout(() => setParams({ q: target.value.trim(), cursor: null }), TYPING_MS);
        }}
      />
    </Form>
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
