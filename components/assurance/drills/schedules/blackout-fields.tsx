"use client";

import { Plus, X } from "lucide-react";
import { Button } from "@/components/shared/ui/button";
import { Choice, FieldGroup, Input } from "@/components/shared/ui/field";
import { useTimeZone } from "@/components/shared/ui/time";
import { dateIn } from "@/lib/client/assurance/calendar-dates";
import { MAX_BLACKOUTS, weekdayNames, weekFromMonday } from "@/lib/contract/shared/codes";
import type { Blackout } from "@/lib/contract/shared/timing";
import { blackoutInWords } from "@/lib/domain/shared/timing-words";
import type { TimingFieldsProps } from "./timing";

const weekend: Blackout = { weekdays: [0, 6], from: "00:00", to: "00:00" };

export function BlackoutFields({ timing, onChange: onTiming, problemAt }: TimingFieldsProps) {
  const { blackouts } = timing;
  const onChange = (changed: Blackout[]) => onTiming({ ...timing, blackouts: changed });
  const add = (blackout: Blackout) => onChange([...blackouts, blackout]);
  const today = dateIn(useTimeZone(), Date.now());
  const ofWindows = blackouts.map((_, index) => problemAt(`blackouts.${index}`));
  const whyFull =
    blackouts.length < MAX_BLACKOUTS ? undefined : `A schedule can have ${MAX_BLACKOUTS} blackouts at most.`;
  return (
    <FieldGroup
      legend="Blackouts"
      path="blackouts"
      error={ofWindows.some(Boolean) ? undefined : problemAt("blackouts")}
      className="flex flex-col gap-2"
    >
      <p className="text-ink-faint text-xs">A drill that falls due in one waits until it ends.</p>
      {blackouts.map((blackout, index) => (
        <FieldGroup
          // biome-ignore lint/suspicious/noArrayIndexKey: windows have no ids; the count resets their problems
          key={`${index} of ${blackouts.length}`}
          legend={`Blackout ${index + 1}`}
          error={ofWindows[index]}
          hint={
            "weekdays" in blackout &&
            blackout.weekdays.length > 0 &&
            blackout.from &&
            blackout.to &&
            `${blackoutInWords(blackout)}.`
          }
          hideLegend
          path={`blackouts.${index}`}
          className="flex flex-wrap items-start gap-1 rounded-lg border p-2"
        >
          <Window value={blackout} onChange={(changed) => onChange(blackouts.with(index, changed))} />
          <Button
            variant="ghost"
            size="icon"
            icon={<X />}
            aria-label={`Remove blackout ${index + 1}`}
            onClick={() => onChange(blackouts.toSpliced(index, 1))}
          />
        </FieldGroup>
      ))}
      <div className="flex gap-2">
        <Button size="sm" icon={<Plus />} disabledReason={whyFull} onClick={() => add(weekend)}>
          Weekly hours
        </Button>
        <Button
          size="sm"
          icon={<Plus />}
          disabledReason={whyFull}
          onClick={() => add({ fromDate: today, toDate: today })}
        >
          Dates
        </Button>
      </div>
    </FieldGroup>
  );
}

function Window({ value, onChange }: { value: Blackout; onChange(value: Blackout): void }) {
  const input = (type: "date" | "time", label: string, field: string, text: string) => (
    <Input
      type={type}
      required
      aria-label={label}
      className={type === "date" ? "flex-1 basis-36" : "flex-1 basis-24"}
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
        {weekFromMonday.map((day) => (
          <Choice
            key={day}
            className="gap-1!"
            checked={value.weekdays.includes(day)}
            onChange={({ target }) => toggle(day, target.checked)}
          >
            {weekdayNames[day]?.slice(0, 3)}
          </Choice>
        ))}
      </div>
      {input("time", "From", "from", value.from)} to {input("time", "Until", "to", value.to)}
    </div>
  );
}
