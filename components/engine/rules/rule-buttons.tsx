import { useState } from "react";
import { CommandDialog, CommandFooter } from "@/components/shared/command-dialog";
import { Button, type ButtonProps } from "@/components/shared/ui/button";
import { Dialog } from "@/components/shared/ui/dialog";
import { DraftButton } from "@/components/shared/ui/draft-button";
import { Form } from "@/components/shared/ui/form";
import { toast } from "@/components/shared/ui/toast";
import { useCommand } from "@/components/shared/use-command";
import { deleteRuleAction, editRuleAction } from "@/lib/actions/engine";
import { useDenial } from "@/lib/client/shared/viewer";
import { isShared } from "@/lib/domain/engine/rules/trip-words";
import { nameOfRule } from "@/lib/domain/engine/rules/warnings";
import type { Rule } from "@/sdk/src/protocol";
import { RuleForm, type RuleWording } from "./rule-form";

const blank: RuleWording = { name: "", scope: { all: true }, when: { repeats: 5 }, mode: "observe" };

/** A viewer may open it too, to try a rule. */
export function RuleEditor({ rule, ...button }: ButtonProps & { rule?: Rule }) {
  const [open, setOpen] = useState(false);
  const draft = `rule ${rule?.id ?? "new"}`;
  return (
    <Dialog
      wide
      title={rule ? `Edit ${nameOfRule(rule)}` : "Add a rule"}
      trigger={<DraftButton {...button} draft={draft} />}
      open={open}
      onOpenChange={setOpen}
    >
      <RuleForm draft={draft} ruleId={rule?.id} start={rule ?? blank} close={() => setOpen(false)} />
    </Dialog>
  );
}

export function ModeButton({ rule }: { rule: Rule }) {
  const denial = useDenial("operate");
  const { send, pending } = useCommand(editRuleAction, {
    onDone: ({ name }) => toast(`${name} now only observes. Any hold that it has placed still stands.`),
  });
  if (rule.mode === "pause") {
    return (
      <Button
        size="sm"
        pending={pending}
        disabledReason={denial}
        onClick={() => send({ ruleId: rule.id, mode: "observe" })}
      >
        Only observe
      </Button>
    );
  }
  return (
    <CommandDialog
      button={{ size: "sm", children: "Let it pause" }}
      draft={null}
      title={`Let ${nameOfRule(rule)} pause?`}
      description={
        isShared(rule)
          ? "When the shared limit is reached, every run in the rule's scope will be paused."
          : "A run that reaches the limit will be paused. One that is already past it can be paused at its next operation."
      }
    >
      {(close) => <LetPauseForm rule={rule} close={close} />}
    </CommandDialog>
  );
}

function LetPauseForm({ rule, close }: { rule: Rule; close(): void }) {
  const { send, pending, error } = useCommand(editRuleAction, { inlineError: true, onDone: close });
  return (
    <Form draft={null} onSubmit={() => send({ ruleId: rule.id, mode: "pause" })}>
      <CommandFooter error={error} pending={pending}>
        Let it pause
      </CommandFooter>
    </Form>
  );
}

export function DeleteRuleButton({ rule }: { rule: Rule }) {
  return (
    <CommandDialog
      button={{ size: "sm", variant: "ghost", children: "Delete", "aria-label": `Delete ${nameOfRule(rule)}` }}
      draft={null}
      title={`Delete ${nameOfRule(rule)}?`}
      description="It stops watching at once. Its trips stay on record, and any hold that it has placed still stands."
    >
      {(close) => <DeleteForm rule={rule} close={close} />}
    </CommandDialog>
  );
}

function DeleteForm({ rule, close }: { rule: Rule; close(): void }) {
  const { send, pending, error } = useCommand(deleteRuleAction, { inlineError: true, onDone: close });
  return (
    <Form draft={null} onSubmit={() => send({ ruleId: rule.id })}>
      <CommandFooter error={error} pending={pending}>
        Delete the rule
      </CommandFooter>
    </Form>
  );
}
