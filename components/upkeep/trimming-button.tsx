import { OptionalReasonField } from "@/components/engine/controls/reason-field";
import { CommandDialog, CommandFooter } from "@/components/shared/command-dialog";
import { Field, Input, Select } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { useCommand } from "@/components/shared/use-command";
import { configureTrimmingAction } from "@/lib/actions/upkeep";
import { changesTo } from "@/lib/client/shared/changes";
import { useDenial } from "@/lib/client/shared/viewer";
import type { Trimming } from "@/lib/contract/upkeep/storage";
import { formatHours } from "@/lib/domain/upkeep/storage-words";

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
      keepHours: field("keepHours") ? Number(field("keepHours")) : null,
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
        label="History to keep (hours)"
        hint={`Leave it empty to keep it for as long as finished runs: ${defaultHours === null ? "for ever" : formatHours(defaultHours)}. A week is 168 hours.`}
      >
        <Input name="keepHours" type="number" min={1} step={1} defaultValue={keepHours ?? ""} />
      </Field>
      <OptionalReasonField />
      <CommandFooter error={error} pending={pending}>
        Save
      </CommandFooter>
    </Form>
  );
}
