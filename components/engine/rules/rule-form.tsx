import { useQuery } from "@tanstack/react-query";
import { CommandFooter } from "@/components/shared/command-dialog";
import { Conflict } from "@/components/shared/ui/conflict";
import { Choice, Field, FieldGroup, Input } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { toast } from "@/components/shared/ui/toast";
import { useDraftState } from "@/components/shared/ui/use-draft";
import { useCommand } from "@/components/shared/use-command";
import { createRuleAction, editRuleAction } from "@/lib/actions/engine";
import { agentListQuery, effectNamesQuery } from "@/lib/client/engine/queries";
import { readCondition, readScope, toTypedCondition, toTypedScope } from "@/lib/client/engine/typed-rule";
import { changesTo } from "@/lib/client/shared/changes";
import { useDenial } from "@/lib/client/shared/viewer";
import { respelt } from "@/lib/domain/engine/rules/warnings";
import type { Rule } from "@/sdk/src/protocol";
import { ConditionFields } from "./condition-fields";
import { ScopeFields } from "./scope-fields";
import { TryIt } from "./try-it";

export type RuleWording = Pick<Rule, "name" | "scope" | "when" | "mode">;

interface RuleFormProps {
  draft: string;
  /** The rule to change. Without it, the form adds one. */
  ruleId?: string | undefined;
  /** What the form holds until it is edited. */
  start: RuleWording;
  close(): void;
}

export function RuleForm({ draft, ruleId, start, close }: RuleFormProps) {
  function onDone({ warnings }: Rule) {
    close();
    if (warnings.length > 0) toast(`Saved. ${warnings.join(" ")}`);
  }
  const adding = useCommand(createRuleAction, { inlineError: true, onDone });
  const editing = useCommand(editRuleAction, { inlineError: true, onDone });
  const seen = {
    agents: useQuery(agentListQuery).data?.items.map(({ name }) => name) ?? [],
    effects: useQuery(effectNamesQuery).data?.items ?? [],
  };
  const { pending, error } = ruleId ? editing : adding;
  const saved = { scope: toTypedScope(start.scope), when: toTypedCondition(start.when) };
  const [typedScope, setScope] = useDraftState("scope", saved.scope, draft);
  const [typedWhen, setWhen] = useDraftState("when", saved.when, draft);
  const [mode, setMode] = useDraftState("mode", start.mode, draft);
  const [scope, when] = [readScope(typedScope), readCondition(typedWhen)];
  const watching = typeof scope === "string" || typeof when === "string" ? undefined : respelt({ scope, when }, seen);
  const denial = useDenial("operate");

  function submit(field: (name: string) => string) {
    if (!watching) return undefined;
    const wording = { name: field("name"), ...watching, mode };
    return ruleId ? editing.send({ ruleId, ...changesTo(start, wording) }) : adding.send(wording);
  }
  const radio = (value: Rule["mode"]) => ({
    type: "radio",
    name: "mode",
    checked: mode === value,
    onChange: () => setMode(value),
  });

  return (
    <Form draft={draft} edits={ruleId ? { command: "editRule", id: ruleId } : undefined} onSubmit={submit}>
      <Field label="Name" hint="Its alerts and its holds show this.">
        <Input name="name" required maxLength={100} autoComplete="off" defaultValue={start.name} />
      </Field>
      <ConditionFields typed={typedWhen} saved={saved.when} onChange={setWhen} />
      <ScopeFields typed={typedScope} saved={saved.scope} onChange={setScope} />
      <FieldGroup legend="When it trips" path="mode">
        <Choice {...radio("observe")}>
          Observe <span className="text-ink-soft">· record the trip and raise an alert, and let the run go on</span>
        </Choice>
        <Choice {...radio("pause")}>
          Pause <span className="text-ink-soft">· also place a hold, until someone resumes it</span>
        </Choice>
        <Conflict field="mode" saved={start.mode} />
      </FieldGroup>
      <TryIt watching={watching} />
      <CommandFooter
        error={error}
        pending={pending}
        disabledReason={denial ?? (watching ? undefined : "Correct what is marked in red first.")}
      >
        {ruleId ? "Save" : mode === "pause" ? "Add it, to pause runs" : "Add it, only to observe"}
      </CommandFooter>
    </Form>
  );
}
