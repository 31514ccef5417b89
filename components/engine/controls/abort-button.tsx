"use client";

import { useState } from "react";
import { RunLink } from "@/components/engine/status/run-link";
import { Button } from "@/components/shared/ui/button";
import { Dialog, DialogCancel } from "@/components/shared/ui/dialog";
import { Form, FormActions, FormError } from "@/components/shared/ui/form";
import { Elapsed } from "@/components/shared/ui/time";
import { toast } from "@/components/shared/ui/toast";
import { useCommand } from "@/components/shared/use-command";
import { abortEffectsAction } from "@/lib/actions/engine";
import { useDenial } from "@/lib/client/shared/viewer";
import { attachedWords } from "@/lib/domain/engine/views/attached-words";
import { plural } from "@/lib/domain/shared/format";
import type { RunSummary } from "@/sdk/src/protocol";

const words = {
  worker: {
    verb: "Abort",
    done: "Aborted",
    none: "No effect is in flight to abort.",
    outcome: "Each effect's outcome becomes unknown, because the other system may still carry it out.",
  },
  attached: {
    verb: "Stop waiting for",
    done: "Stopped waiting for",
    none: "No effect is in flight.",
    outcome: attachedWords.stopWaiting,
  },
};

/** Gives up on the effects that these pausing runs are waiting on. The runs must all be of one kind. */
export function AbortButton({ runs }: { runs: RunSummary[] }) {
  const [open, setOpen] = useState(false);
  const effects = runs.flatMap((run) =>
    run.inFlight.filter(({ kind }) => kind === "effect").map((effect) => ({ run, effect })),
  );
  const { verb, done, none, outcome } = runs[0]?.session ? words.attached : words.worker;
  const reason = useDenial("operate") ?? (effects.length === 0 ? none : undefined);
  const label = `${verb} ${effects.length === 0 ? "effects" : plural(effects.length, "effect")}`;
  const { send, pending, error } = useCommand(abortEffectsAction, {
    inlineError: true,
    onDone({ aborted }) {
      toast(`${done} ${plural(aborted, "effect")}.`);
      setOpen(false);
    },
  });
  return (
    <Dialog
      open={open}
      onOpenChange={setOpen}
      title={`${label}?`}
      description={`${outcome} Afterwards, record on its run's page whether it happened.`}
      trigger={<Button disabledReason={reason}>{label}</Button>}
    >
      <Form draft={null} onSubmit={() => send({ runIds: runs.map((run) => run.id) })}>
        <ul className="divide-y rounded-lg border">
          {effects.map(({ run, effect }) => (
            <li key={run.id + effect.key} className="wrap-anywhere flex flex-wrap justify-between gap-x-4 px-3 py-2">
              <span>
                {effect.label ?? effect.key}, <Elapsed since={effect.startedAt} />
              </span>
              <RunLink run={run} />
            </li>
          ))}
        </ul>
        <FormError error={error} />
        <FormActions>
          <DialogCancel>Keep waiting</DialogCancel>
          <Button type="submit" variant="destroy" pending={pending} disabledReason={reason}>
            {label}
          </Button>
        </FormActions>
      </Form>
    </Dialog>
  );
}
