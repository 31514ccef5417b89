"use client";

import { useId } from "react";
import { Field, Input, Select } from "@/components/shared/ui/field";
import { SHORTEST_MONTH, weekdayNames, weekFromMonday } from "@/lib/contract/shared/codes";
import type { Cadence } from "@/lib/contract/shared/timing";
import type { TimingFieldsProps } from "./timing";

const repeats: Record<Cadence["every"], string> = { month: "Monthly", week: "Weekly", day: "Daily", cron: "By cron" };

function cadenceOf(every: string, time: string): Cadence {
  if (every === "cron") return { every, cron: "0 10 * * 1-5" };
  if (every === "week") return { every, weekday: 2, time };
  return every === "day" ? { every, time } : { every: "month", day: 1, time };
}

/** With `isSpread`, the cadence is that of the first of many agents, so it cannot be cron or a day that some months lack. */
export function CadenceFields({ timing, onChange, problemAt, isSpread }: TimingFieldsProps & { isSpread?: boolean }) {
  const { cadence, timeZone } = timing;
  const zonesId = useId();
  const set = (next: Cadence) => onChange({ ...timing, cadence: next });
  return (
    <div className="grid grid-cols-2 gap-3">
      <Field label="Repeat">
        <Select
          value={cadence.every}
          onChange={({ target }) => set(cadenceOf(target.value, "time" in cadence ? cadence.time : "10:00"))}
        >
          {Object.entries(repeats)
            .filter(([every]) => !isSpread || every !== "cron")
            .map(([every, name]) => (
              <option key={every} value={every}>
                {name}
              </option>
            ))}
        </Select>
      </Field>
      {cadence.every === "month" && (
        <Field label={isSpread ? "First day" : "Day of the month"}>
          <Select value={cadence.day} onChange={({ target }) => set({ ...cadence, day: Number(target.value) })}>
            {Array.from({ length: isSpread ? SHORTEST_MONTH : 31 }, (_, index) => index + 1).map((day) => (
              <option key={day}>{day}</option>
            ))}
          </Select>
        </Field>
      )}
      {cadence.every === "week" && (
        <Field label={isSpread ? "First day" : "Day of the week"}>
          <Select value={cadence.weekday} onChange={({ target }) => set({ ...cadence, weekday: Number(target.value) })}>
            {weekFromMonday.map((weekday) => (
              <option key={weekday} value={weekday}>
                {weekdayNames[weekday]}
              </option>
            ))}
          </Select>
        </Field>
      )}
      {cadence.every === "cron" ? (
        <Field label="Cron expression" path="cadence.cron" error={problemAt("cadence.cron")}>
          <Input
            required
            className="font-mono"
            spellCheck={false}
            value={cadence.cron}
            onChange={({ target }) => set({ ...cadence, cron: target.value })}
          />
        </Field>
      ) : (
        <Field label="Time of day" path="cadence.time" error={problemAt("cadence.time")}>
          <Input
            type="time"
            required
            value={cadence.time}
            onChange={({ target }) => set({ ...cadence, time: target.value })}
          />
        </Field>
      )}
      <Field label="Time zone" path="timeZone" error={problemAt("timeZone")}>
        <Input
          required
          list={zonesId}
          spellCheck={false}
          value={timeZone}
          onChange={({ target }) => onChange({ ...timing, timeZone: target.value })}
        />
      </Field>
      <datalist id={zonesId}>
        {[...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])].map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
    </div>
  );
}
