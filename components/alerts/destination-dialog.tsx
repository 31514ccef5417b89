import { useState } from "react";
import { CommandFooter } from "@/components/shared/command-dialog";
import type { ButtonProps } from "@/components/shared/ui/button";
import { Dialog } from "@/components/shared/ui/dialog";
import { DraftButton } from "@/components/shared/ui/draft-button";
import { Choice, Field, FieldGroup, Input } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { useCommand } from "@/components/shared/use-command";
import { addDestinationAction, changeDestinationAction } from "@/lib/actions/alerts";
import { changesTo } from "@/lib/client/shared/changes";
import { showSecret } from "@/lib/client/shared/secrets";
import type { DestinationView } from "@/lib/contract/alerts/alerts";
import type { DestinationKind } from "@/lib/contract/alerts/codes";
import { alertKinds } from "@/lib/contract/alerts/codes";
import { alertKindNames, problemKinds } from "@/lib/domain/alerts/kinds";

const draftOf = (destination: DestinationView | undefined) => `destination ${destination?.id ?? "new"}`;

export function DestinationDialog({ destination, ...button }: ButtonProps & { destination?: DestinationView }) {
  const [open, setOpen] = useState(false);
  const title = destination ? `Edit ${destination.name}` : "Add a destination";
  const trigger = <DraftButton {...button} draft={draftOf(destination)} />;
  return (
    <Dialog title={title} trigger={trigger} open={open} onOpenChange={setOpen}>
      <DestinationForm old={destination} close={() => setOpen(false)} />
    </Dialog>
  );
}

function DestinationForm({ old, close }: { old: DestinationView | undefined; close(): void }) {
  const adding = useCommand(addDestinationAction, {
    inlineError: true,
    onDone({ name, secret }) {
      const advice = "Your receiver checks each alert's signature with this secret.";
      if (secret) showSecret({ title: `Signing secret for ${name}`, advice, label: "Signing secret", text: secret });
      close();
    },
  });
  const changing = useCommand(changeDestinationAction, { inlineError: true, onDone: close });
  const { pending, error } = old ? changing : adding;

  function submit(field: (name: string) => string) {
    const wanted = alertKinds.filter((kind) => field(kind));
    const common = { name: field("name"), alertKinds: wanted.join() === problemKinds.join() ? null : wanted };
    if (old) return changing.send({ ...changesTo(old, common), destinationId: old.id, url: field("url") || undefined });
    return adding.send({ ...common, kind: field("kind") as DestinationKind, url: field("url") });
  }

  return (
    <Form draft={draftOf(old)} edits={old && { command: "changeAlertDestination", id: old.id }} onSubmit={submit}>
      <Field label="Name">
        <Input name="name" required maxLength={100} autoComplete="off" defaultValue={old?.name} />
      </Field>
      {!old && (
        <fieldset>
          <legend className="mb-1 font-medium">Type</legend>
          <Choice type="radio" name="kind" value="webhook" defaultChecked>
            Webhook <span className="text-ink-soft">· signed JSON, for your own receiver</span>
          </Choice>
          <Choice type="radio" name="kind" value="slack">
            Slack <span className="text-ink-soft">· a channel's incoming webhook</span>
          </Choice>
        </fieldset>
      )}
      <Field
        label="URL"
        hint={old ? `Leave it empty to keep the one at ${old.host}.` : "Afterwards only its host is shown."}
      >
        <Input name="url" noDraft type="url" required={!old} maxLength={2000} autoComplete="off" />
      </Field>
      <FieldGroup legend="Alerts to send" path="alertKinds" className="grid sm:grid-cols-2">
        {alertKinds.map((kind) => (
          <Choice key={kind} name={kind} defaultChecked={(old?.alertKinds ?? problemKinds).includes(kind)}>
            {alertKindNames[kind]}
          </Choice>
        ))}
      </FieldGroup>
      <CommandFooter error={error} pending={pending}>
        {old ? "Save" : "Add"}
      </CommandFooter>
    </Form>
  );
}
