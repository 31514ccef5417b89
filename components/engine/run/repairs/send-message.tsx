"use client";

import { Send } from "lucide-react";
import { useState } from "react";
import { CommandDialog } from "@/components/shared/command-dialog";
import { Button } from "@/components/shared/ui/button";
import { Choice, Field, Textarea } from "@/components/shared/ui/field";
import { Form, FormError } from "@/components/shared/ui/form";
import { useCommand } from "@/components/shared/use-command";
import { sendMessageAction } from "@/lib/actions/engine";
import { readTypedJson } from "@/lib/client/engine/run/typed-json";
import { useDenial } from "@/lib/client/shared/viewer";

const draftOf = (runId: string) => `message ${runId}`;

/** For the top of the page of a run that waits for a message, because its inbox may be far below. */
export function SendMessageButton({ runId }: { runId: string }) {
  return (
    <CommandDialog
      draft={draftOf(runId)}
      button={{ icon: <Send />, children: "Send a message" }}
      title="Send a message"
      description="It goes into the run's inbox. A paused run reads it when you advance or resume it."
    >
      {(close) => <MessageBox runId={runId} onDone={close} />}
    </CommandDialog>
  );
}

export function MessageBox({ runId, onDone }: { runId: string; onDone?(): void }) {
  const [problem, setProblem] = useState<string | null>(null);
  const { send, pending, error } = useCommand(sendMessageAction, { inlineError: true, onDone });
  function submit(text: string, asJson: boolean) {
    const typed = asJson ? readTypedJson(text) : { value: text };
    setProblem("problem" in typed ? typed.problem : null);
    return "value" in typed ? send({ runId, body: typed.value }) : undefined;
  }
  return (
    <Form
      draft={draftOf(runId)}
      className="flex flex-col gap-2"
      onSubmit={(field) => submit(field("body"), field("json") === "on")}
    >
      <Field label="Message" error={problem}>
        <Textarea name="body" rows={2} required />
      </Field>
      <FormError error={error} />
      <div className="flex items-center justify-between">
        <Choice name="json" className="text-ink-soft">
          As JSON
        </Choice>
        <Button type="submit" pending={pending} disabledReason={useDenial("operate")}>
          Send
        </Button>
      </div>
    </Form>
  );
}
