import { OptionalReasonField } from "@/components/engine/controls/reason-field";
import { CommandDialog, CommandFooter } from "@/components/shared/command-dialog";
import { Field, Input, Select } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { useCommand } from "@/components/shared/use-command";
import { configureTrimmingAction } from "@/lib/actions/upkeep";
import { changesTo } from "@/lib/client/shared/changes";
import { useDenial } from "@/lib/client/shared/viewer";
import type { Trimming } from "@/lib/contract/upkeep/storage";
import { AGE_PATTERN, formatHours, HOW_TO_WRITE_AGE, hoursOfAge } from "@/lib/domain/upkeep/storage-words";

const DRAFT = "trimming";

export function TrimmingButton({ trimming }: { trimming: Trimming }) {
  return (
    <CommandDialog
      draft={DRAFT}
      button={{ size: "sm", children: "Change", disabledReason: useDenial("administer") }}
      title="Trim unfinished runs"
      description="What is trimmed is deleted for good, starting within five minutes. A trimmed run cannot go back to an earlier checkpoint than those it keeps, nor to its input."
    >
      {(close) => <TrimmingForm trimming={trimming} onDone={close} />}
    </CommandDialog>
  );
}

function TrimmingForm({ trimming, onDone }: { trimming: Trimming; onDone(): void }) {
  const { send, pending, error } = useCommand(configureTrimmingAction, { inlineError: true, onDone });
  const { enabled, keepHours, defaultHours } = trimming;
  function submit(field: (name: string) => string) {
    const edited = {
      enabled: field("enabled") === "on",
      keepHours: hoursOfAge(field("keepHours")) ?? null,
    };
    return send({ ...changesTo(trimming, edited), reason: field("reason") });
  }
  return (
    <Form draft={DRAFT} edits={{ command: "configureTrimming" }} onSubmit={submit}>
      <Field label="Trimming">
        <Select name="enabled" defaultValue={enabled ? "on" : "off"}>
          <option value="on">On</option>
          <option value="off">Off</option>
        </Select>
      </Field>
      <Field
        label="History to keep"
        hint={`${HOW_TO_WRITE_AGE} Leave it empty to keep it for as long as finished runs: ${defaultHours === null ? "for ever" : formatHours(defaultHours)}.`}
      >
        <Input name="keepHours" pattern={AGE_PATTERN} defaultValue={keepHours === null ? "" : formatHours(keepHours)} />
      </Field>
      <OptionalReasonField />
      <CommandFooter error={error} pending={pending}>
        Save
      </CommandFooter>
    </Form>
  );
}
