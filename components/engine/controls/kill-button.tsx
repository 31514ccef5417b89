"use client";

import { Ban } from "lucide-react";
import { useState } from "react";
import { runName } from "@/components/engine/status/run-link";
import { Button, type ButtonProps } from "@/components/shared/ui/button";
import { Dialog, DialogCancel } from "@/components/shared/ui/dialog";
import { Field, Input } from "@/components/shared/ui/field";
import { Form, FormActions, FormError } from "@/components/shared/ui/form";
import { toast } from "@/components/shared/ui/toast";
import { useCommand } from "@/components/shared/use-command";
import { useDenial } from "@/lib/client/shared/viewer";
import { formatDuration, plural } from "@/lib/domain/shared/format";
import { isFinished, type RunSummary } from "@/sdk/src/protocol";
import { killRuns } from "./commands";

export function KillButton({ runs, children = "Kill", ...button }: ButtonProps & { runs: RunSummary[] }) {
  // Fixed when the dialog opens: a run that joins the list afterwards was never shown to the operator.
  const [chosenIds, setChosenIds] = useState<string[] | null>(null);
  const unfinished = runs.filter((run) => !isFinished(run.status));
  const chosen = unfinished.filter((run) => chosenIds?.includes(run.id));
  const reason = useDenial("operate") ?? (unfinished.length === 0 ? "There is no unfinished run to kill." : undefined);
  return (
    <Dialog
      open={chosenIds !== null}
      onOpenChange={(open) => setChosenIds(open ? unfinished.map((run) => run.id) : null)}
      title={`Kill ${chosen.length === 1 && chosen[0] ? runName(chosen[0]) : plural(chosen.length, "run")}?`}
      description="A killed run cannot be resumed. To stop it and keep its work, use Pause."
      trigger={
        <Button variant="danger" icon={<Ban />} disabledReason={reason} {...button}>
          {children}
        </Button>
      }
    >
      <KillForm runs={chosen} onDone={() => setChosenIds(null)} />
    </Dialog>
  );
}

function KillForm({ runs, onDone }: { runs: RunSummary[]; onDone(): void }) {
  const { send, pending, error } = useCommand(killRuns, {
    inlineError: true,
    onDone({ killed }) {
      toast(`Killed ${plural(killed, "run")}.`);
      onDone();
    },
  });
  const steps = runs.reduce((sum, run) => sum + run.step, 0);
  const unsavedMs = runs.reduce((sum, run) => sum + (run.workAtRiskMs ?? 0), 0);
  const effects = runs.flatMap((run) => run.inFlight.filter(({ kind }) => kind === "effect"));
  const names = [...new Set(effects.map(({ label, key }) => label ?? key))];
  return (
    <Form onSubmit={(field) => send({ runIds: runs.map((run) => run.id), reason: field("reason") })}>
      <ul aria-label="What is lost" className="min-h-28 list-disc space-y-1 rounded-lg bg-muted py-3 pr-3 pl-7">
        <li>
          The work ends for good after {plural(steps, "finished step")}
          {unsavedMs > 0 && `, with ${formatDuration(unsavedMs)} not saved`}.
        </li>
        <li className="wrap-anywhere">
          {effects.length === 0
            ? "No effect is in flight right now."
            : `${plural(effects.length, "effect")} in flight will be left unknown: ${names.slice(0, 3).join(", ")}${names.length > 3 ? " and more" : ""}.`}
        </li>
        <li>Any child runs are killed too.</li>
      </ul>
      <Field label="Reason" hint="Kept on the record, with your name.">
        <Input name="reason" required maxLength={2000} autoComplete="off" />
      </Field>
      <FormError error={error} />
      <FormActions>
        <DialogCancel />
        <Button
          type="submit"
          variant="destroy"
          pending={pending}
          disabledReason={runs.length === 0 ? "All of these runs have already finished." : undefined}
        >
          Kill {plural(runs.length, "run")}
        </Button>
      </FormActions>
    </Form>
  );
}
