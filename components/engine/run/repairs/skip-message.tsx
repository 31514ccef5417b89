"use client";

import { CommandDialog, CommandFooter } from "@/components/shared/command-dialog";
import { Field, Input } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { useCommand } from "@/components/shared/use-command";
import { skipMessageAction } from "@/lib/actions/engine";

type Target = { runId: string; messageId: string };

const draftOf = ({ runId, messageId }: Target) => `skip message ${runId} ${messageId}`;

export function SkipMessageButton(target: Target) {
  return (
    <CommandDialog
      draft={draftOf(target)}
      button={{ variant: "ghost", size: "sm", children: "Skip", "aria-label": "Skip this message" }}
      title="Skip this message?"
      description="The run will never receive it, and goes on to the next."
    >
      {(close) => <SkipForm target={target} close={close} />}
    </CommandDialog>
  );
}

function SkipForm({ target, close }: { target: Target; close(): void }) {
  const { send, pending, error } = useCommand(skipMessageAction, { inlineError: true, onDone: close });
  return (
    <Form draft={draftOf(target)} onSubmit={(field) => send({ ...target, reason: field("reason") })}>
      <Field label="Reason" hint="Kept on the record, with your name.">
        <Input name="reason" required maxLength={2000} autoComplete="off" />
      </Field>
      <CommandFooter error={error} pending={pending} variant="destroy">
        Skip message
      </CommandFooter>
    </Form>
  );
}
