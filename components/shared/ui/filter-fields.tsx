"use client";

import { useHydrated } from "@/lib/client/shared/live/provider";
import { Input, Select } from "./field";
import { useSyncedInput } from "./use-synced-input";

export type FilterOption = [value: string, words: string];

interface FilterSelectProps {
  label: string;
  /** The words for choosing none. */
  any: string;
  value: string | undefined;
  options: FilterOption[];
  onChange(value: string): void;
}

/** A value from the address that is not among the options is shown too, so that it can be seen and cleared. */
export function FilterSelect({ label, any, value = "", options, onChange }: FilterSelectProps) {
  const unlisted = value && !options.some(([known]) => known === value) ? [[value, value]] : [];
  return (
    <Select
      aria-label={label}
      value={value}
      className="grow basis-32 text-ellipsis sm:max-w-44"
      onChange={({ target }) => onChange(target.value)}
    >
      {[["", any], ...options, ...unlisted].map(([option, words]) => (
        <option key={option} value={option}>
          {words}
        </option>
      ))}
    </Select>
  );
}

interface FilterDayProps {
  label: string;
  at: string | undefined;
  /** The filter is midnight this many days after the day shown, in the viewer's zone. */
  shiftDays: number;
  onChange(at: string): void;
}

export function FilterDay({ label, at, shiftDays, onChange }: FilterDayProps) {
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
        ref={useSyncedInput(day)}
        type="date"
        min="2000-01-01"
        max="2999-12-31"
        onChange={({ target }) => choose(target)}
      />
    </label>
  );
}
