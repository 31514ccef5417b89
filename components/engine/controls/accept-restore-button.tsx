"use client";

import { CommandDialog, CommandFooter } from "@/components/shared/command-dialog";
import { Form } from "@/components/shared/ui/form";
import { useCommand } from "@/components/shared/use-command";
import { acceptRestoreAction } from "@/lib/actions/engine";
import { OptionalReasonField } from "./reason-field";

type Which = { runIds: string[] } | { all: true };

const draftOf = (which: Which) => `accept restore ${JSON.stringify(which)}`;

/** Lets one run continue from a restored backup, or every restored run if no `runId` is given. */
export function AcceptRestoreButton({ runId }: { runId?: string }) {
  const which: Which = runId ? { runIds: [runId] } : { all: true };
  return (
    <CommandDialog
      draft={draftOf(which)}
      button={runId ? { children: "Accept and go on" } : { children: "Accept for all", size: "sm" }}
      title={runId ? "Let this run go on from the backup?" : "Let every restored run go on from the backup?"}
      description="Effects made after the backup are not on record and will be made again, under the same idempotency keys. Holds and kills since the backup are gone too, so repeat those first. Runs under a hold stay paused."
    >
      {(close) => <AcceptForm which={which} close={close} />}
    </CommandDialog>
  );
}

function AcceptForm({ which, close }: { which: Which; close(): void }) {
  const { send, pending, error } = useCommand(acceptRestoreAction, { inlineError: true, onDone: close });
  return (
    <Form draft={draftOf(which)} onSubmit={(field) => send({ ...which, reason: field("reason") })}>
      <OptionalReasonField />
      <CommandFooter error={error} pending={pending}>
        Accept that effects may repeat
      </CommandFooter>
    </Form>
  );
}
