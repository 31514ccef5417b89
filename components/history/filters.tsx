"use client";

import { useQuery } from "@tanstack/react-query";
import { Search } from "lucide-react";
import { useEffect, useRef } from "react";
import { Button } from "@/components/ui/button";
import { Choice, Input, Select } from "@/components/ui/field";
import { Form } from "@/components/ui/form";
import { useHydrated } from "@/lib/client/live/provider";
import { type HistoryFilters, historyChoicesQuery, historyFilterNames } from "@/lib/client/review-queries";
import { useUrlParams } from "@/lib/client/use-url-params";
import { findingKinds } from "@/lib/domain/review/findings";
import { outcomeWords } from "@/lib/domain/review/words";

type Change = (filters: HistoryFilters) => void;

const TYPING_MS = 200;

const sources = { operator: "Dashboard", api: "API", alert: "Alert", drill: "Drill" };
const findings = Object.entries(findingKinds).map(([code, { title }]): [string, string] => [code, title]);
const named = (names: string[] = []) => names.map((name): [string, string] => [name, name]);

export function Filters({ filters }: { filters: HistoryFilters }) {
  const [, setParams] = useUrlParams();
  const { data: choices } = useQuery(historyChoicesQuery);
  const change: Change = (changed) => setParams({ ...changed, cursor: null });
  const select = (name: keyof HistoryFilters, label: string, options: [value: string, words: string][]) => {
    const value = filters[name] ?? "";
    const unlisted = value && !options.some(([known]) => known === value) ? named([value]) : [];
    return (
      <Select
        aria-label={label}
        value={value}
        className="grow basis-32 sm:max-w-40"
        onChange={({ target }) => change({ [name]: target.value })}
      >
        <option value="">Any {label.toLowerCase()}</option>
        {[...options, ...unlisted].map(([option, words]) => (
          <option key={option} value={option}>
            {words}
          </option>
        ))}
      </Select>
    );
  };
  return (
    <div className="flex flex-col gap-2">
      <div className="flex flex-wrap gap-2">
        <SearchBox q={filters.q ?? ""} change={change} />
        {select("agent", "Agent", named(choices?.agents))}
        {select("by", "Person", named(choices?.people))}
        {select("source", "Source", Object.entries(sources))}
        {select("outcome", "Outcome", Object.entries(outcomeWords))}
        {select("finding", "Finding", findings)}
      </div>
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
        <Day label="From" at={filters.from} shiftDays={0} onChange={(from) => change({ from })} />
        <Day label="To" at={filters.to} shiftDays={1} onChange={(to) => change({ to })} />
        <Choice
          className="pt-0.5"
          checked={filters.drills === "hide"}
          onChange={({ target }) => change({ drills: target.checked ? "hide" : "" })}
        >
          Hide drills
        </Choice>
        {Object.keys(filters).length > 0 && (
          <Button
            variant="ghost"
            onClick={() => change(Object.fromEntries(historyFilterNames.map((name) => [name, ""])))}
          >
            Clear the filters
          </Button>
        )}
      </div>
    </div>
  );
}

/** The field is the viewer's while they type in it. Otherwise it follows the address. */
function useFollowing(value: string) {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = value;
  }, [value]);
  return input;
}

function SearchBox({ q, change }: { q: string; change: Change }) {
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  useEffect(() => () => clearTimeout(timer.current), []);
  return (
    <Form role="search" className="relative grow-3 basis-56" onSubmit={(field) => change({ q: field("q").trim() })}>
      <Search aria-hidden className="absolute top-1/2 left-2.5 size-3.5 -translate-y-1/2 text-ink-faint" />
      <Input
        ref={useFollowing(q)}
        type="search"
        name="q"
        aria-label="Search the history"
        placeholder="Search reasons, summaries and ids"
        defaultValue={q}
        maxLength={200}
        autoComplete="off"
        className="w-full text-ellipsis pl-8"
        onChange={({ target }) => {
          clearTimeout(timer.current);
          timer.current = setTimeout(() => change({ q: target.value.trim() }), TYPING_MS);
        }}
      />
    </Form>
  );
}

interface DayProps {
  label: string;
  at: string | undefined;
  /** The filter is midnight this many days after the day shown, in the viewer's zone. */
  shiftDays: number;
  onChange(at: string): void;
}

function Day({ label, at, shiftDays, onChange }: DayProps) {
  const date = new Date(at ?? "");
  date.setDate(date.getDate() - shiftDays);
  const day = useHydrated() && !Number.isNaN(date.getTime()) ? date.toLocaleDateString("sv") : "";
  function choose(input: HTMLInputElement) {
    const midnight = new Date(`${input.value}T00:00`);
    midnight.setDate(midnight.getDate() + shiftDays);
    // A year that is half typed is out of range.
    if (input.validity.valid) onChange(input.value && midnight.toISOString());
  }
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: Input is the control
    <label className="flex items-center gap-2 text-ink-soft">
      {label}
      <Input
        ref={useFollowing(day)}
        type="date"
        min="2000-01-01"
        max="2999-12-31"
        onChange={({ target }) => choose(target)}
      />
    </label>
  );
}
