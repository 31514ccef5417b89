"use client";

import { Plus } from "lucide-react";
import { useState } from "react";
import { CommandFooter } from "@/components/shared/command-dialog";
import { Button } from "@/components/shared/ui/button";
import { CodeBlock } from "@/components/shared/ui/copy";
import { Dialog, DialogCancel } from "@/components/shared/ui/dialog";
import { Choice, Field, Input } from "@/components/shared/ui/field";
import { Form, FormActions } from "@/components/shared/ui/form";
import { Notice } from "@/components/shared/ui/notice";
import { useDraftState } from "@/components/shared/ui/use-draft";
import { useCommand } from "@/components/shared/use-command";
import { createTokenAction } from "@/lib/actions/access";
import { useDenial } from "@/lib/client/shared/viewer";
import { EVERY_AGENT, type Role } from "@/lib/contract/shared/codes";

const rights: Record<Role, string> = {
  worker: "runs agents, and nothing else",
  viewer: "reads runs and holds, but no states or results",
  operator: "also starts, pauses, resumes and kills",
  admin: "everything, settings and tokens too",
};

function namesIn(list: string): string[] {
  return list.split(/[\s,]+/).filter(Boolean);
}

export function CreateTokenButton() {
  const trigger = (
    <Button icon={<Plus />} disabledReason={useDenial("administer")}>
      Create a token
    </Button>
  );
  return (
    <Dialog title="Create a token" trigger={trigger}>
      <CreateTokenForm />
    </Dialog>
  );
}

function CreateTokenForm() {
  const [token, setToken] = useState<string>();
  const draft = "create token";
  const [role, setRole] = useDraftState<Role>("role", "worker", draft);
  const { send, pending, error } = useCommand(createTokenAction, {
    inlineError: true,
    onDone: (made) => setToken(made.token),
  });
  if (token) {
    return (
      <div className="flex flex-col gap-4">
        <Notice role="status" tone="warn" title="Copy it now. It is not shown again." />
        <CodeBlock label="Token" code={token} />
        <FormActions>
          <DialogCancel>Done</DialogCancel>
        </FormActions>
      </div>
    );
  }
  return (
    <Form
      draft={draft}
      onSubmit={(field) =>
        send({ name: field("name"), role, ...(role === "worker" && { agents: namesIn(field("agents")) }) })
      }
    >
      <Field label="Name" hint="Shown beside every command that it gives.">
        <Input name="name" required maxLength={100} autoComplete="off" />
      </Field>
      <fieldset>
        <legend className="mb-1 font-medium">Role</legend>
        {Object.entries(rights).map(([choice, right]) => (
          <Choice
            key={choice}
            type="radio"
            name="role"
            checked={choice === role}
            onChange={() => setRole(choice as Role)}
          >
            <span className="capitalize">{choice}</span> <span className="text-ink-soft">· {right}</span>
          </Choice>
        ))}
      </fieldset>
      {role === "worker" && (
        <Field
          label="Agents"
          hint={`The agents that it may run or spawn, separated by commas. ${EVERY_AGENT} stands for all.`}
        >
          <Input name="agents" required defaultValue={EVERY_AGENT} autoComplete="off" spellCheck={false} />
        </Field>
      )}
      <CommandFooter error={error} pending={pending}>
        Create
      </CommandFooter>
    </Form>
  );
}
