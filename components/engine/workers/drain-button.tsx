"use client";

import { CommandDialog, CommandFooter } from "@/components/shared/command-dialog";
import { Button } from "@/components/shared/ui/button";
import { Form } from "@/components/shared/ui/form";
import { Notice } from "@/components/shared/ui/notice";
import { useCommand } from "@/components/shared/use-command";
import { drainWorkerAction } from "@/lib/actions/engine";
import { useDenial } from "@/lib/client/shared/viewer";
import type { WorkerView } from "@/lib/contract/engine/fleet";
import { plural } from "@/lib/domain/shared/format";

/** `stranded` names the agents that would be left with no worker. */
export function DrainButton({ worker, stranded }: { worker: WorkerView; stranded: string[] }) {
  const { send, pending } = useCommand(drainWorkerAction);
  const denial = useDenial("operate");
  if (worker.draining) {
    return (
      <Button
        size="sm"
        aria-label={`Put back ${worker.name}`}
        pending={pending}
        disabledReason={denial}
        onClick={() => send({ workerId: worker.id, draining: false })}
      >
        Put back
      </Button>
    );
  }
  return (
    <CommandDialog
      draft={null}
      button={{ size: "sm", children: "Drain", "aria-label": `Drain ${worker.name}` }}
      title={`Drain ${worker.name}?`}
      description={`It has ${plural(worker.runs, "run")}. It lets effects in flight finish, hands its runs back for other workers, and takes no more until you put it back.`}
    >
      {(close) => <DrainForm workerId={worker.id} stranded={stranded} onDone={close} />}
    </CommandDialog>
  );
}

function DrainForm({ workerId, stranded, onDone }: { workerId: string; stranded: string[]; onDone(): void }) {
  const { send, pending, error } = useCommand(drainWorkerAction, { inlineError: true, onDone });
  return (
    <Form draft={null} onSubmit={() => send({ workerId, draining: true })}>
      {stranded.length > 0 && (
        <Notice tone="warn" title={`No other worker takes runs of ${stranded.join(", ")}`}>
          Those runs will wait until one connects.
        </Notice>
      )}
      <CommandFooter error={error} pending={pending}>
        Drain worker
      </CommandFooter>
    </Form>
  );
}
