"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { CommandDialog, CommandFooter } from "@/components/shared/command-dialog";
import { Field, Input } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { Section } from "@/components/shared/ui/section";
import { Loaded } from "@/components/shared/ui/states";
import { toast } from "@/components/shared/ui/toast";
import { useCommand } from "@/components/shared/use-command";
import { rejectEffectAction } from "@/lib/actions/engine";
import { effectsQuery } from "@/lib/client/engine/run/queries";
import { useSituation } from "@/lib/client/engine/run/use-situation";
import { foreseeHeldEffects } from "@/lib/domain/engine/views/gate-words";
import { foreseeAttachedRejection, foreseeRejection } from "@/lib/domain/engine/ways/advice";
import type { Effect, RunSummary } from "@/sdk/src/protocol";
import { EffectRow, effectName } from "./effect-row";

const draftOf = (effect: Effect) => `reject ${effect.runId} ${effect.id}`;

export function GateSection({ run }: { run: RunSummary }) {
  const query = useQuery(effectsQuery(run.id, "held"));
  const more = query.data?.nextCursor ? ` The first ${query.data.items.length} of ${run.heldEffects} are listed.` : "";
  const areAllRepeats = query.data?.items.every(({ repeatOf }) => repeatOf !== null);
  const next = areAllRepeats ? "" : ` ${foreseeHeldEffects(run)}`;
  return (
    <Section title="Held at the gate" description={`Not carried out yet.${next}${more}`} flush>
      <Loaded query={query}>
        {({ items }) => (
          <ul className="divide-y">
            {items.map((effect) => (
              <EffectRow key={effect.id} run={run} effect={effect} actions={<RejectButton run={run} effect={effect} />}>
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

function RejectButton({ run, effect }: { run: RunSummary; effect: Effect }) {
  const { atOnce, ifCaught, ifNotCaught, record } = foreseeRejection(useSituation(run) ?? run, effect);
  return (
    <CommandDialog
      draft={draftOf(effect)}
      button={{ variant: "danger", children: "Reject", "aria-label": `Reject ${effectName(effect)}` }}
      title={`Reject “${effectName(effect)}”?`}
      description={run.session ? foreseeAttachedRejection(effect) : atOnce}
    >
      {(close) => (
        <RejectForm effect={effect} close={close}>
          {!run.session && (
            <>
              <dl className="divide-y rounded-lg border">
                <Outcome title="If the step catches the error">{ifCaught}</Outcome>
                <Outcome title="If it does not">{ifNotCaught}</Outcome>
              </dl>
              <p className="text-ink-soft">{record}</p>
            </>
          )}
        </RejectForm>
      )}
    </CommandDialog>
  );
}

function Outcome({ title, children }: { title: string; children: string }) {
  return (
    <div className="px-3 py-2.5">
      <dt className="font-medium">{title}</dt>
      <dd className="text-ink-soft">{children}</dd>
    </div>
  );
}

function RejectForm({ effect, close, children }: { effect: Effect; close(): void; children: ReactNode }) {
  const { send, pending, error } = useCommand(rejectEffectAction, {
    inlineError: true,
    onDone() {
      toast(`Rejected “${effectName(effect)}”.`);
      close();
    },
  });
  return (
    <Form
      draft={draftOf(effect)}
      onSubmit={(field) => send({ runId: effect.runId, effectId: effect.id, reason: field("reason") })}
    >
      {children}
      <Field label="Reason" hint="Kept on the record, with your name. The agent sees it too.">
        <Input name="reason" required maxLength={2000} autoComplete="off" />
      </Field>
      <CommandFooter error={error} pending={pending} variant="destroy">
        Reject effect
      </CommandFooter>
    </Form>
  );
}
