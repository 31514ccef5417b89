import { useQuery } from "@tanstack/react-query";
import { useId } from "react";
import { Button } from "@/components/shared/ui/button";
import { Conflict } from "@/components/shared/ui/conflict";
import { Field, FieldGroup, Input, Textarea } from "@/components/shared/ui/field";
import { agentListQuery, effectNamesQuery } from "@/lib/client/engine/queries";
import { readScope, type TypedScope } from "@/lib/client/engine/typed-rule";
import { describeScope } from "@/lib/domain/engine/model/scope";
import { spellingOf } from "@/lib/domain/shared/spelling";

function describeTyped(typed: TypedScope): string {
  const scope = readScope(typed);
  return typeof scope === "string" ? typed.labels : describeScope(scope);
}

interface ScopeFieldsProps {
  typed: TypedScope;
  saved: TypedScope;
  onChange(typed: TypedScope): void;
}

export function ScopeFields({ typed, saved, onChange }: ScopeFieldsProps) {
  const listId = useId();
  const agents = useQuery(agentListQuery).data?.items.map(({ name }) => name);
  const effects = useQuery(effectNamesQuery).data?.items;
  const scope = readScope(typed);
  const agent = typed.agent.trim();
  const isUnknown = agent !== "" && agents !== undefined && !spellingOf(agent, agents);
  const bound = (field: "agent" | "labels" | "effect") => ({
    value: typed[field],
    autoComplete: "off",
    autoCapitalize: "off",
    spellCheck: false,
    onChange: ({ target }: { target: { value: string } }) => onChange({ ...typed, [field]: target.value }),
  });
  return (
    <FieldGroup
      legend="Which runs it watches"
      path="scope"
      hint={typeof scope !== "string" && `It watches: ${describeScope(scope)}.`}
      className="grid gap-x-3 gap-y-2 border-t pt-1 sm:grid-cols-3 [&>legend]:pr-2"
    >
      {typed.runIds.length > 0 ? (
        <Button className="col-span-full justify-self-start" onClick={() => onChange({ ...typed, runIds: [] })}>
          Choose a wider scope
        </Button>
      ) : (
        <>
          <Field
            label="Agent"
            path="scope.agent"
            hint={isUnknown && <span className="text-warn">No agent of this name has connected.</span>}
          >
            <Input list={listId} placeholder="Any" {...bound("agent")} />
          </Field>
          <Field
            label="Labels"
            path="scope.labels"
            hint="One name=value on each line."
            error={typeof scope === "string" ? scope : undefined}
          >
            <Textarea rows={Math.min(typed.labels.split("\n").length, 5)} placeholder="Any" {...bound("labels")} />
          </Field>
          <Field
            label="Effect"
            path="scope.effect"
            hint="Counts only this effect. If the limit is shared, a trip stops just this effect, and other work goes on."
          >
            <Input list={`${listId}-effects`} placeholder="Any" {...bound("effect")} />
          </Field>
          <datalist id={`${listId}-effects`}>
            {effects?.map((name) => (
              <option key={name} value={name} />
            ))}
          </datalist>
          <datalist id={listId}>
            {agents?.map((name) => (
              <option key={name} value={name} />
            ))}
          </datalist>
        </>
      )}
      <Conflict field="scope" saved={saved} describe={describeTyped} />
    </FieldGroup>
  );
}
