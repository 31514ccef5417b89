"use client";

import { useState } from "react";
import { CommandDialog, CommandFooter } from "@/components/shared/command-dialog";
import { Choice, FieldGroup } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { Time } from "@/components/shared/ui/time";
import { useCommand } from "@/components/shared/use-command";
import { resolveEffectAction } from "@/lib/actions/engine";
import type { Action } from "@/lib/client/shared/command";
import { plural } from "@/lib/domain/shared/format";
import type { Effect } from "@/sdk/src/protocol";
import { effectName } from "./effect-row";

/** An effect that has been settled meanwhile keeps its verdict. */
const resolveEach: Action<{ effects: Effect[]; happened: boolean }, null> = async ({ effects, happened }, key) => {
  for (const { runId, id, attempts } of effects) {
    const result = await resolveEffectAction({ runId, effectId: id, happened, attempts }, `${key}-${id}`);
    if (!result.ok && result.code !== "wrong_state") return result;
  }
  return { ok: true, answer: null };
};

export function SettleSeveral({ effects }: { effects: Effect[] }) {
  return (
    <CommandDialog
      draft={null}
      button={{ children: "Settle several" }}
      title="Settle several effects"
      description="Each effect that is ticked gets the same verdict, and no result. One that did not happen may be done again, so make sure that it cannot still land."
    >
      {(close) => <SettleForm effects={effects} onDone={close} />}
    </CommandDialog>
  );
}

function SettleForm({ effects, onDone }: { effects: Effect[]; onDone(): void }) {
  // The list stays as it was when the dialog opened, so the verdict covers no effect that became unknown since.
  const [listed] = useState(effects);
  const [leftOut, setLeftOut] = useState<string[]>([]);
  const chosen = listed.filter(({ id }) => !leftOut.includes(id));
  const { send, pending, error } = useCommand(resolveEach, { inlineError: true, onDone });
  return (
    <Form draft={null} onSubmit={(field) => send({ effects: chosen, happened: field("verdict") === "happened" })}>
      <FieldGroup legend="Effects">
        {listed.map((effect) => (
          <Choice
            key={effect.id}
            checked={chosen.includes(effect)}
            onChange={({ target }) =>
              setLeftOut(target.checked ? leftOut.filter((id) => id !== effect.id) : [...leftOut, effect.id])
            }
          >
            {effectName(effect)}
            {effect.startedAt && (
              <>
                , begun <Time at={effect.startedAt} />
              </>
            )}
          </Choice>
        ))}
      </FieldGroup>
      <FieldGroup legend="What you found">
        <Choice type="radio" name="verdict" value="happened" required>
          They happened
        </Choice>
        <Choice type="radio" name="verdict" value="did-not-happen" required>
          They did not happen
        </Choice>
      </FieldGroup>
      <CommandFooter
        error={error}
        pending={pending}
        disabledReason={chosen.length === 0 ? "Tick an effect." : undefined}
      >
        Settle {plural(chosen.length, "effect")}
      </CommandFooter>
    </Form>
  );
}
