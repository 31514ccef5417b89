"use client";

import { useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useState } from "react";
import { OptionalReasonField } from "@/components/engine/controls/reason-field";
import { ResumePreviewView } from "@/components/engine/controls/resume-preview";
import { runName } from "@/components/engine/status/run-link";
import { CommandFooter } from "@/components/shared/command-dialog";
import { Button } from "@/components/shared/ui/button";
import { Dialog } from "@/components/shared/ui/dialog";
import { Choice, Field, Input } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { Loaded } from "@/components/shared/ui/states";
import { useDraftState } from "@/components/shared/ui/use-draft";
import { useCommand } from "@/components/shared/use-command";
import { releaseHoldAction } from "@/lib/actions/engine";
import { resumePreviewQuery } from "@/lib/client/engine/queries";
import { useDenial } from "@/lib/client/shared/viewer";
import type { ResumePreview } from "@/lib/contract/engine/dashboard";
import { describeScope } from "@/lib/domain/engine/model/scope";
import { formatDuration } from "@/lib/domain/shared/format";
import type { Hold } from "@/sdk/src/protocol";

export function ReleaseButton({ hold }: { hold: Hold }) {
  const [open, setOpen] = useState(false);
  return (
    <Dialog
      wide
      open={open}
      onOpenChange={setOpen}
      title={`Resume: ${describeScope(hold.scope)}`}
      trigger={
        <Button icon={<Play />} disabledReason={useDenial("operate")}>
          Resume
        </Button>
      }
    >
      <ReleaseForm hold={hold} onDone={() => setOpen(false)} />
    </Dialog>
  );
}

type Pace = { kind: "all" | "ramp" } | { kind: "first"; run: NonNullable<ResumePreview["first"]> };

const verbs = { all: "Resume all", first: "Resume one", ramp: "Start the ramp" };

function ReleaseForm({ hold, onDone }: { hold: Hold; onDone(): void }) {
  const preview = useQuery(resumePreviewQuery([hold.id]));
  const draft = `release ${hold.id}`;
  const [pace, setPace] = useDraftState<Pace>("pace", { kind: "all" }, draft);
  const [rate, setRate] = useDraftState("rate", String(hold.runsPerSecond ?? Math.ceil(hold.counts.total / 60)), draft);
  const { send, pending, error } = useCommand(releaseHoldAction, { inlineError: true, onDone });
  const first = pace.kind === "first" ? pace.run : preview.data?.first;
  const submit = (field: (name: string) => string) =>
    send({
      holdId: hold.id,
      reason: field("reason"),
      ...(pace.kind === "first" && { runIds: [pace.run.id] }),
      ...(pace.kind === "ramp" && { runsPerSecond: Number(rate) }),
    });
  const radio = (next: Pace) => ({
    type: "radio",
    name: "pace",
    checked: pace.kind === next.kind,
    onChange: () => setPace(next),
  });
  const rampMs = (hold.counts.total / Number(rate)) * 1000;

  return (
    <Loaded query={preview}>
      {(data) => (
        <Form draft={draft} onSubmit={submit}>
          <ResumePreviewView preview={data} />
          {hold.counts.total > 1 && (
            <fieldset className="min-w-0">
              <legend className="mb-1 font-medium">How</legend>
              <Choice {...radio({ kind: "all" })}>All at once</Choice>
              {first && (
                <Choice {...radio({ kind: "first", run: first })}>
                  One first <span className="text-ink-soft">· {runName(first)} goes on, and the rest stay held</span>
                </Choice>
              )}
              <Choice {...radio({ kind: "ramp" })}>
                On a ramp <span className="text-ink-soft">· a few at a time, oldest first</span>
              </Choice>
              {pace.kind === "ramp" && (
                <Field
                  label="Runs a second"
                  path="runsPerSecond"
                  hint={Number(rate) > 0 && `About ${formatDuration(rampMs)} in all.`}
                  className="mt-1 ml-5.5 max-w-44"
                >
                  <Input
                    type="number"
                    min={0.001}
                    step="any"
                    required
                    value={rate}
                    onChange={(event) => setRate(event.target.value)}
                  />
                </Field>
              )}
            </fieldset>
          )}
          <OptionalReasonField />
          <CommandFooter error={error} icon={<Play />} pending={pending}>
            {verbs[pace.kind]}
          </CommandFooter>
        </Form>
      )}
    </Loaded>
  );
}
