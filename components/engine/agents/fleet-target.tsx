"use client";

import { useQuery } from "@tanstack/react-query";
import { CommandDialog, CommandFooter } from "@/components/shared/command-dialog";
import { Field } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { SecondsInput, toMs, toSeconds } from "@/components/shared/ui/seconds";
import { useCommand } from "@/components/shared/use-command";
import { configureFleetAction } from "@/lib/actions/engine";
import { fleetSettingsQuery } from "@/lib/client/engine/queries";
import { useDenial } from "@/lib/client/shared/viewer";
import { formatDuration } from "@/lib/domain/shared/format";

const DRAFT = "fleet target";

export function FleetTarget() {
  const targetMs = useQuery(fleetSettingsQuery).data?.targetMs;
  const denial = useDenial("administer");
  if (targetMs === undefined) return null;
  return (
    <CommandDialog
      draft={DRAFT}
      button={{ children: `Fleet target: ${formatDuration(targetMs)}`, disabledReason: denial }}
      title="The fleet's target"
      description="The pause budget of every agent that has none of its own. Pauses that are under way keep the budget that they started with."
    >
      {(close) => <TargetForm targetMs={targetMs} onDone={close} />}
    </CommandDialog>
  );
}

function TargetForm({ targetMs, onDone }: { targetMs: number; onDone(): void }) {
  const { send, pending, error } = useCommand(configureFleetAction, { inlineError: true, onDone });
  return (
    <Form
      draft={DRAFT}
      edits={{ command: "configureFleet" }}
      onSubmit={(field) => send({ targetMs: toMs(field("target")), expected: { targetMs } })}
    >
      <Field
        label="Target (s)"
        path="targetMs"
        hint="The time allowed from a pause request until a run has stopped and saved its checkpoint."
      >
        <SecondsInput name="target" defaultValue={toSeconds(targetMs)} />
      </Field>
      <CommandFooter error={error} pending={pending}>
        Save
      </CommandFooter>
    </Form>
  );
}
