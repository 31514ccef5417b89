"use client";

import { useQuery } from "@tanstack/react-query";
import { configureFleetAction } from "@/app/actions/settings";
import { CommandDialog, CommandFooter } from "@/components/commands/command-dialog";
import { useCommand } from "@/components/commands/use-command";
import { Field } from "@/components/ui/field";
import { Form } from "@/components/ui/form";
import { fleetSettingsQuery } from "@/lib/client/agent-queries";
import type { Command } from "@/lib/client/command";
import { formatDuration } from "@/lib/client/format";
import { useDenial } from "@/lib/client/viewer";
import { SecondsInput, toMs, toSeconds } from "./seconds";

const configureFleet: Command<{ targetMs: number }, unknown> = {
  action: configureFleetAction,
  request: (body) => ({ path: "/fleet", method: "PATCH", body }),
};

export function FleetTarget() {
  const targetMs = useQuery(fleetSettingsQuery).data?.targetMs;
  const denial = useDenial("administer");
  if (targetMs === undefined) return null;
  return (
    <CommandDialog
      button={{ children: `Fleet target: ${formatDuration(targetMs)}`, disabledReason: denial }}
      title="The fleet's target"
      description="The pause budget of every agent that has none of its own. Pauses under way keep theirs."
    >
      {(close) => <TargetForm targetMs={targetMs} onDone={close} />}
    </CommandDialog>
  );
}

function TargetForm({ targetMs, onDone }: { targetMs: number; onDone(): void }) {
  const { send, pending, error } = useCommand(configureFleet, { inlineError: true, onDone });
  return (
    <Form onSubmit={(field) => send({ targetMs: toMs(field("target")) })}>
      <Field label="Target (s)" hint="From the hold to stopped, checkpointed and resumable.">
        <SecondsInput name="target" defaultValue={toSeconds(targetMs)} />
      </Field>
      <CommandFooter error={error} pending={pending}>
        Save
      </CommandFooter>
    </Form>
  );
}
