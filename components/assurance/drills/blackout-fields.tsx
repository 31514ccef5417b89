"use client";

import { Plus, X } from "lucide-react";
import { Button } from "@/components/shared/ui/button";
import { Choice, FieldGroup, Input } from "@/components/shared/ui/field";
import { weekdayNames } from "@/lib/contract/shared/codes";
import type { Blackout } from "@/lib/contract/shared/timing";

interface Props<Value> {
  value: Value;
  onChange(value: Value): void;
}

export function BlackoutFields({ value: blackouts, onChange }: Props<Blackout[]>) {
  const add = (blackout: Blackout) => onChange([...blackouts, blackout]);
  const today = new Date().toISOString().slice(0, 10);
  return (
    <FieldGroup legend="Blackout windows" path="blackouts" className="flex flex-col gap-2">
      <p className="text-ink-faint text-xs">A drill that falls due in one waits until it ends.</p>
      {blackouts.map((blackout, index) => (
        <FieldGroup
          // biome-ignore lint/suspicious/noArrayIndexKey: windows have no ids; the count resets their problems
          key={`${index} of ${blackouts.length}`}
          legend={`Window ${index + 1}`}
          hideLegend
          path={`blackouts.${index}`}
          className="flex flex-wrap items-start gap-1 rounded-lg border p-2"
        >
          <Window value={blackout} onChange={(changed) => onChange(blackouts.with(index, changed))} />
          <Button
            variant="ghost"
            size="icon"
            icon={<X />}
            aria-label={`Remove window ${index + 1}`}
            onClick={() => onChange(blackouts.toSpliced(index, 1))}
          />
        </FieldGroup>
      ))}
      <div className="flex gap-2">
        <Button size="sm" icon={<Plus />} onClick={() => add({ weekdays: [0, 6], from: "00:00", to: "00:00" })}>
          Weekly hours
        </Button>
        <Button size="sm" icon={<Plus />} onClick={() => add({ fromDate: today, toDate: today })}>
          Dates
        </Button>
      </div>
    </FieldGroup>
  );
}

function Window({ value, onChange }: Props<Blackout>) {
  const input = (type: "date" | "time", label: string, field: string, text: string) => (
    <Input
      type={type}
      required
      aria-label={label}
      className="flex-1 basis-24"
      value={text}
      onChange={({ target }) => onChange({ ...value, [field]: target.value })}
    />
  );
  const row = "flex min-w-0 flex-1 flex-wrap items-center gap-x-2 gap-y-1";
  if ("fromDate" in value) {
    return (
      <div className={row}>
        {input("date", "First day", "fromDate", value.fromDate)} to {input("date", "Last day", "toDate", value.toDate)}
      </div>
    );
  }
  const toggle = (day: number, on: boolean) =>
    onChange({
      ...value,
      weekdays: on ? [...value.weekdays, day].toSorted() : value.weekdays.filter((each) => each !== day),
    });
  return (
    <div className={row}>
      <div className="flex w-full flex-wrap gap-x-3">
        {weekdayNames.map((name, day) => (
          <Choice
            key={name}
            className="gap-1!"
            checked={value.weekdays.includes(day)}
            onChange={({ target }) => toggle(day, target.checked)}
          >
            {name.slice(0, 3)}
          </Choice>
        ))}
      </div>
      {input("time", "From", "from", value.from)} to {input("time", "Until", "to", value.to)}
      {value.to <= value.from && <p className="w-full text-ink-faint text-xs">It ends on the next day.</p>}
    </div>
  );
}
