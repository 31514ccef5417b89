import { useQueryClient } from "@tanstack/react-query";
import { Eraser } from "lucide-react";
import { useEffect, useRef } from "react";
import { CommandDialog, CommandFooter } from "@/components/shared/command-dialog";
import { Choice, Field, Input } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { Time } from "@/components/shared/ui/time";
import { useCommand } from "@/components/shared/use-command";
import { eraseRunAction } from "@/lib/actions/engine";
import { holdsPayloadsOf } from "@/lib/client/engine/run/queries";
import { useDenial } from "@/lib/client/shared/viewer";
import type { RunSummary } from "@/sdk/src/protocol";

const draftOf = (runId: string) => `erase ${runId}`;

/** The page keeps payloads that it has fetched, which must not outlive their erasure. */
function useForgetOnErasure({ id, erasedAt }: RunSummary): void {
  const client = useQueryClient();
  const seen = useRef(erasedAt);
  useEffect(() => {
    if (seen.current === erasedAt) return;
    seen.current = erasedAt;
    void client.resetQueries({ predicate: ({ queryKey }) => holdsPayloadsOf(id, queryKey) });
  }, [client, id, erasedAt]);
}

export function Erasure({ run }: { run: RunSummary }) {
  useForgetOnErasure(run);
  const isAdmin = !useDenial("administer");
  if (run.erasedAt) {
    return (
      <p className="text-ink-faint text-xs">
        Payloads erased <Time at={run.erasedAt} />
      </p>
    );
  }
  if (!isAdmin || !run.finishedAt) return null;
  return (
    <CommandDialog
      draft={draftOf(run.id)}
      button={{ size: "sm", variant: "danger", icon: <Eraser />, children: "Erase payloads" }}
      title="Erase this run's payloads?"
      description={
        run.session
          ? "The details and outcomes of its calls and effects are deleted for good. Its timeline, labels and session key stay."
          : "Its input, result, states, messages, stream and the details and outcomes of its calls and effects are deleted for good, and it can no longer be retried. Its timeline, labels and error messages stay."
      }
    >
      {() => <EraseForm runId={run.id} />}
    </CommandDialog>
  );
}

function EraseForm({ runId }: { runId: string }) {
  const { send, pending, error } = useCommand(eraseRunAction, { inlineError: true });
  return (
    <Form
      draft={draftOf(runId)}
      onSubmit={(field) => send({ runId, reason: field("reason"), withDescendants: field("descendants") !== "" })}
    >
      <Field label="Reason" hint="It stays on the audit trail, so leave the customer's data out of it.">
        <Input name="reason" required maxLength={2000} autoComplete="off" />
      </Field>
      <Choice name="descendants" defaultChecked>
        Also erase any runs that it spawned
      </Choice>
      <CommandFooter error={error} pending={pending} variant="destroy">
        Erase
      </CommandFooter>
    </Form>
  );
}
