import { Conflict } from "@/components/shared/ui/conflict";
import { Choice, Field, FieldGroup, Input, Select, Textarea } from "@/components/shared/ui/field";
import { readCondition, type TypedCondition, type WindowUnit, windowUnits } from "@/lib/client/engine/typed-rule";
import { type Measure, measures } from "@/lib/contract/engine/codes";
import { isStreak } from "@/lib/domain/engine/rules/condition";
import { describeCondition } from "@/lib/domain/engine/rules/words";

const measureWords: Record<Measure, { name: string; limit: string; hint: string }> = {
  repeats: {
    name: "Repeats",
    limit: "Times in a row",
    hint: "The same effect or tool call with the same details, or a cycle of up to five. Polling and paging do not count.",
  },
  tokens: {
    name: "Tokens",
    limit: "Limit, in tokens",
    hint: "Input and output together. A call counts when it ends, so those in flight can go past the limit.",
  },
  costUsd: {
    name: "Cost",
    limit: "Limit, in US dollars",
    hint: "What agents report, or what follows from the models' prices. Calls in flight can go past the limit.",
  },
  effects: { name: "Effects", limit: "Effects allowed", hint: "This many are admitted, and the next one trips it." },
  failures: { name: "Failures", limit: "Failures running", hint: "Calls and effects that fail one after another." },
};

function describeTyped(typed: TypedCondition): string {
  const when = readCondition(typed);
  return typeof when === "string" ? when : describeCondition(when);
}

interface ConditionFieldsProps {
  typed: TypedCondition;
  saved: TypedCondition;
  onChange(typed: TypedCondition): void;
}

export function ConditionFields({ typed, saved, onChange }: ConditionFieldsProps) {
  const { measure } = typed;
  const words = measureWords[measure];
  const when = readCondition(typed);
  const bound = (field: "limit" | "effect" | "except" | "window") => ({
    value: typed[field],
    onChange: ({ target }: { target: { value: string } }) => onChange({ ...typed, [field]: target.value }),
  });
  const radio = (isShared: boolean) => ({
    type: "radio",
    name: "isShared",
    checked: typed.isShared === isShared,
    onChange: () => onChange({ ...typed, isShared }),
  });
  // Five repeats and five tokens have nothing in common, so a limit does not follow a change of measure.
  const count = (next: Measure) =>
    onChange({ ...typed, measure: next, limit: next === saved.measure ? saved.limit : "" });

  return (
    <div className="flex flex-col gap-3">
      <FieldGroup
        legend="Condition"
        hideLegend
        path="when"
        hint={words.hint}
        className="grid grid-cols-2 gap-x-3 gap-y-1"
      >
        <Field label="What to count">
          <Select value={measure} onChange={({ target }) => count(target.value as Measure)}>
            {measures.map((each) => (
              <option key={each} value={each}>
                {measureWords[each].name}
              </option>
            ))}
          </Select>
        </Field>
        <Field key={measure} label={words.limit} path={`when.${measure}`}>
          <Input type="number" inputMode="decimal" step="any" required {...bound("limit")} />
        </Field>
      </FieldGroup>
      {measure === "repeats" && (
        <Field label="Exempt tools" path="when.except" hint="Optional. One name on each line. These may repeat freely.">
          <Textarea rows={2} spellCheck={false} {...bound("except")} />
        </Field>
      )}
      {measure === "effects" && (
        <Field label="Count only the effect named" path="when.name" hint="Optional. Without it, every effect counts.">
          <Input autoComplete="off" spellCheck={false} {...bound("effect")} />
        </Field>
      )}
      {!isStreak(measure) && (
        <FieldGroup legend="Whose limit">
          <Choice {...radio(false)}>
            Each run's <span className="text-ink-soft">· with its children, and a trip pauses that run</span>
          </Choice>
          <Choice {...radio(true)}>
            Shared <span className="text-ink-soft">· by all the runs in scope, and a trip pauses them all</span>
          </Choice>
          {typed.isShared && (
            <div className="mt-1 ml-5.5 grid max-w-72 grid-cols-2 gap-3">
              <Field label="In any" path="when.windowMs" error={typeof when === "string" ? when : undefined}>
                <Input type="number" inputMode="decimal" step="any" required {...bound("window")} />
              </Field>
              <Field label="Unit">
                <Select
                  value={typed.unit}
                  onChange={({ target }) => onChange({ ...typed, unit: target.value as WindowUnit })}
                >
                  {Object.keys(windowUnits).map((unit) => (
                    <option key={unit}>{unit}</option>
                  ))}
                </Select>
              </Field>
            </div>
          )}
        </FieldGroup>
      )}
      <Conflict field="when" saved={saved} describe={describeTyped} />
    </div>
  );
}
