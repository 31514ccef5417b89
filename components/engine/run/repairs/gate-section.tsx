"use client";

import { useQuery } from "@tanstack/react-query";
import { CommandDialog, CommandFooter } from "@/components/shared/command-dialog";
import { Field, Input } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { Section } from "@/components/shared/ui/section";
import { Loaded } from "@/components/shared/ui/states";
import { toast } from "@/components/shared/ui/toast";
import { useCommand } from "@/components/shared/use-command";
import { rejectEffectAction } from "@/lib/actions/engine";
import { effectsQuery } from "@/lib/client/engine/run/queries";
import type { Effect, RunSummary } from "@/sdk/src/protocol";
import { EffectRow, effectName } from "./effect-row";

export function GateSection({ run }: { run: RunSummary }) {
  const query = useQuery(effectsQuery(run.id, "held"));
  const more = query.data?.nextCursor ? ` The first ${query.data.items.length} of ${run.heldEffects} are listed.` : "";
  const areAllRepeats = query.data?.items.every(({ repeatOf }) => repeatOf !== null);
  const next = areAllRepeats ? "" : " Resume starts with these, unless you reject them.";
  return (
    <Section title="Held at the gate" description={`Not carried out yet.${next}${more}`} flush>
      <Loaded query={query}>
        {({ items }) => (
          <ul className="divide-y">
            {items.map((effect) => (
              <EffectRow key={effect.id} effect={effect} actions={<RejectButton effect={effect} />}>
                {effect.repeatOf && (
                  <p className="wrap-anywhere text-ink-soft">
                    This repeats one of the unknown effects above. It waits until someone records whether that one
                    happened. {effect.note}
                  </p>
                )}
              </EffectRow>
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}

function RejectButton({ effect }: { effect: Effect }) {
  return (
    <CommandDialog
      button={{ variant: "danger", children: "Reject", "aria-label": `Reject ${effectName(effect)}` }}
      title={`Reject “${effectName(effect)}”?`}
      description="It will never run. When the run continues, the effect throws an error in the step, with your reason."
    >
      {(close) => <RejectForm effect={effect} close={close} />}
    </CommandDialog>
  );
}

function RejectForm({ effect, close }: { effect: Effect; close(): void }) {
  const { send, pending, error } = useCommand(rejectEffectAction, {
    inlineError: true,
    onDone() {
      toast(`Rejected “${effectName(effect)}”.`);
      close();
    },
  });
  return (
    <Form
      draft={`reject ${effect.runId} ${effect.id}`}
      onSubmit={(field) => send({ runId: effect.runId, effectId: effect.id, reason: field("reason") })}
    >
      <Field label="Reason" hint="Kept on the record, with your name. The agent sees it too.">
        <Input name="reason" required maxLength={2000} autoComplete="off" />
      </Field>
      <CommandFooter error={error} pending={pending} variant="destroy">
        Reject effect
      </CommandFooter>
    </Form>
  );
}
