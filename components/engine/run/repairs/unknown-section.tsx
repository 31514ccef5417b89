"use client";

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { CommandDialog, CommandFooter } from "@/components/shared/command-dialog";
import { CopyButton } from "@/components/shared/ui/copy";
import { Field, Textarea } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { Section } from "@/components/shared/ui/section";
import { Loaded } from "@/components/shared/ui/states";
import { Time } from "@/components/shared/ui/time";
import { useCommand } from "@/components/shared/use-command";
import { resolveEffectAction } from "@/lib/actions/engine";
import { effectsQuery } from "@/lib/client/engine/run/queries";
import { readTypedJson } from "@/lib/client/engine/run/typed-json";
import type { Effect, RunSummary } from "@/sdk/src/protocol";
import { EffectRow, effectName } from "./effect-row";
import { SettleSeveral } from "./settle-several";

const draftOf = (effect: Effect, happened: boolean) => `verdict ${effect.runId} ${effect.id} ${happened}`;

export function UnknownSection({ run }: { run: RunSummary }) {
  const query = useQuery(effectsQuery(run.id, "unknown"));
  if (query.data?.items.length === 0 || (query.isPending && run.status !== "blocked")) return null;
  return (
    <Section
      title="Unknown effects"
      description="Each of these started, but its outcome never arrived. Look for it in the other system, then record what you found."
      actions={query.data && query.data.items.length > 1 && <SettleSeveral effects={query.data.items} />}
      flush
    >
      <Loaded query={query}>
        {({ items }) => (
          <ul className="divide-y">
            {items.map((effect) => (
              <EffectRow key={effect.id} run={run} effect={effect} actions={<Verdicts effect={effect} run={run} />}>
                <div className="wrap-anywhere text-ink-soft">
                  <p>{effect.note}</p>
                  <p className="flex flex-wrap items-center gap-x-1">
                    {effect.startedAt && (
                      <span>
                        Began <Time at={effect.startedAt} />.
                      </span>
                    )}
                    <KeyToLookUp effect={effect} run={run} />
                  </p>
                </div>
              </EffectRow>
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}

/** An attached agent is never given an idempotency key, so only its own key can have reached the other system. */
function KeyToLookUp({ effect, run }: { effect: Effect; run: RunSummary }) {
  const [name, key] = run.session ? ["Key", effect.key] : ["Idempotency key", effect.idempotencyKey];
  return (
    <>
      {name}: <span className="font-mono text-xs">{key}</span>
      <CopyButton text={key} label={`Copy the ${name.toLowerCase()}`} />
    </>
  );
}

function consequencesOf({ ambiguous }: Effect, { status, session }: RunSummary): { ifHappened: string; ifNot: string } {
  if (status === "killed" || status === "completed") {
    const forTheRecord = `This is for the record: the run stays ${status}.`;
    return { ifHappened: forTheRecord, ifNot: forTheRecord };
  }
  const warning = "Make sure that the first attempt cannot still land, or it will have been done twice.";
  if (ambiguous) {
    return {
      ifHappened: session
        ? "A repeat that waits for this verdict is not carried out. The agent is told that it has already happened."
        : "The agent was told that it failed. If it asks for the same thing again, that is not carried out, and it gets the result that you give.",
      ifNot: `If the agent asks for the same thing again, that goes ahead. ${warning}`,
    };
  }
  return {
    ifHappened: "It will not be done again. The step goes on with the result that you give.",
    ifNot: `The run will do it again. ${warning}`,
  };
}

function Verdicts({ effect, run }: { effect: Effect; run: RunSummary }) {
  const name = `“${effectName(effect)}”`;
  const { ifHappened, ifNot } = consequencesOf(effect, run);
  return (
    <>
      <CommandDialog
        draft={draftOf(effect, true)}
        button={{ children: "It happened" }}
        title={`${name} happened`}
        description={ifHappened}
      >
        {(close) => <VerdictForm effect={effect} happened takesResult={!run.session} onDone={close} />}
      </CommandDialog>
      <CommandDialog
        draft={draftOf(effect, false)}
        button={{ children: "It did not" }}
        title={`${name} did not happen`}
        description={ifNot}
      >
        {(close) => <VerdictForm effect={effect} happened={false} onDone={close} />}
      </CommandDialog>
    </>
  );
}

interface VerdictFormProps {
  effect: Effect;
  happened: boolean;
  /** The run has a step that can be given the effect's result. */
  takesResult?: boolean;
  onDone(): void;
}

function VerdictForm({ effect, happened, takesResult, onDone }: VerdictFormProps) {
  const { send, pending, error } = useCommand(resolveEffectAction, { inlineError: true, onDone });
  const [problem, setProblem] = useState<string | null>(null);
  function submit(text: string) {
    const verdict = { runId: effect.runId, effectId: effect.id, happened, attempts: effect.attempts };
    if (text === "") return send(verdict);
    const typed = readTypedJson(text);
    setProblem("problem" in typed ? typed.problem : null);
    return "value" in typed ? send({ ...verdict, result: typed.value }) : undefined;
  }
  return (
    <Form draft={draftOf(effect, happened)} onSubmit={(field) => submit(field("result").trim())}>
      {takesResult && (
        <Field
          label="Result"
          hint="As JSON: what the effect would have returned. Leave it empty if the step does not use it."
          error={problem}
        >
          <Textarea name="result" spellCheck={false} className="font-mono" onChange={() => setProblem(null)} />
        </Field>
      )}
      <CommandFooter error={error} pending={pending}>
        {happened ? "Record that it happened" : "Record that it did not"}
      </CommandFooter>
    </Form>
  );
}
