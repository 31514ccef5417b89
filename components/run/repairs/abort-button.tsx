import { CommandDialog, CommandFooter } from "@/components/commands/command-dialog";
import { useCommand } from "@/components/commands/use-command";
import { abortEffects } from "@/components/run/commands";
import { Form } from "@/components/ui/form";
import { Elapsed } from "@/components/ui/time";
import type { RunSummary } from "@/sdk/src/protocol";

export function AbortButton({ run }: { run: RunSummary }) {
  return (
    <CommandDialog
      button={{ variant: "danger", children: "Abort effects" }}
      title="Abort its effects in flight?"
      description="The run stops now and keeps its work. These may still land: each becomes unknown, and blocks the run until it is settled."
    >
      {(close) => <AbortForm run={run} onDone={close} />}
    </CommandDialog>
  );
}

function AbortForm({ run, onDone }: { run: RunSummary; onDone(): void }) {
  const { send, pending, error } = useCommand(abortEffects, { inlineError: true, onDone });
  return (
    <Form onSubmit={() => send({ runIds: [run.id] })}>
      <ul className="wrap-anywhere rounded-lg bg-muted p-3">
        {run.inFlight
          .filter(({ kind }) => kind === "effect")
          .map(({ key, label, startedAt }) => (
            <li key={key}>
              {label ?? key}, in flight for <Elapsed since={startedAt} />
            </li>
          ))}
      </ul>
      <CommandFooter error={error} pending={pending} variant="destroy">
        Abort effects
      </CommandFooter>
    </Form>
  );
}
