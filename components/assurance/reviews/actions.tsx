"use client";

import { Pencil, Plus } from "lucide-react";
import { useState } from "react";
import { CommandDialog, CommandFooter } from "@/components/shared/command-dialog";
import { Dialog } from "@/components/shared/ui/dialog";
import { DraftButton } from "@/components/shared/ui/draft-button";
import { Field, Input, Textarea } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { Section } from "@/components/shared/ui/section";
import { useCommand } from "@/components/shared/use-command";
import { addActionItemAction, editActionItemAction, removeActionItemAction } from "@/lib/actions/assurance";
import { changesTo } from "@/lib/client/shared/changes";
import { useDenial } from "@/lib/client/shared/viewer";
import type { Review, ReviewAction } from "@/lib/contract/assurance/reviews";
import { ActionRow } from "./action-row";
import { EditFooter, useWritingDenial } from "./editing";

const newDraftOf = (holdId: string, text: string) => `new action ${holdId} ${text}`;
const draftOf = (action: ReviewAction) => `action ${action.id}`;

/** `text` fills in the form, for example with a finding's advice. */
export function AddActionButton({ review, text = "", label }: { review: Review; text?: string; label: string }) {
  const disabledReason = useWritingDenial(review);
  return (
    <CommandDialog
      draft={newDraftOf(review.hold.id, text)}
      button={{ children: label, icon: <Plus />, size: "sm", className: "print:hidden", disabledReason }}
      title="Add an action item"
      description="It stays on the Follow-ups page until it is done."
    >
      {(close) => <NewAction holdId={review.hold.id} text={text} onDone={close} />}
    </CommandDialog>
  );
}

export function Actions({ review }: { review: Review }) {
  const denial = useDenial("operate");
  // A copy, so that the form and its text outlive the item's removal by someone else.
  const [edited, setEdited] = useState<ReviewAction | null>(null);
  const latest = review.actions.find(({ id }) => id === edited?.id) ?? edited;
  return (
    <Section flush title="Action items" actions={<AddActionButton review={review} label="Add an action item" />}>
      {review.actions.length === 0 ? (
        <p className="p-4 text-ink-soft">None. Add one for each thing that must change.</p>
      ) : (
        <ul className="divide-y">
          {review.actions.map((action) => (
            <ActionRow key={action.id} action={action}>
              <DraftButton
                draft={draftOf(action)}
                variant="ghost"
                size="icon"
                className="print:hidden"
                aria-label={`Edit the action item: ${action.text.slice(0, 80)}`}
                icon={<Pencil />}
                disabledReason={denial}
                onClick={() => setEdited(action)}
              />
            </ActionRow>
          ))}
        </ul>
      )}
      <Dialog title="Edit the action item" open={latest !== null} onOpenChange={() => setEdited(null)}>
        {latest && <EditAction review={review} action={latest} onDone={() => setEdited(null)} />}
      </Dialog>
    </Section>
  );
}

function fieldsOf(field: (name: string) => string) {
  return { text: field("text"), owner: field("owner") || null, link: field("link") || null };
}

function Fields({ action }: { action: Partial<ReviewAction> }) {
  return (
    <>
      <Field label="What must change">
        <Textarea name="text" rows={4} required maxLength={2000} defaultValue={action.text} />
      </Field>
      <Field label="Owner">
        <Input name="owner" maxLength={200} defaultValue={action.owner ?? ""} placeholder="A person or a team" />
      </Field>
      <Field label="Link to your tracker">
        <Input name="link" type="url" maxLength={2000} defaultValue={action.link ?? ""} placeholder="https://" />
      </Field>
    </>
  );
}

function NewAction({ holdId, text, onDone }: { holdId: string; text: string; onDone(): void }) {
  const { send, pending, error } = useCommand(addActionItemAction, { onDone, inlineError: true });
  return (
    <Form draft={newDraftOf(holdId, text)} onSubmit={(field) => send({ holdId, ...fieldsOf(field) })}>
      <Fields action={{ text }} />
      <CommandFooter error={error} pending={pending}>
        Add
      </CommandFooter>
    </Form>
  );
}

function EditAction({ review, action, onDone }: { review: Review; action: ReviewAction; onDone(): void }) {
  const saving = useCommand(editActionItemAction, { onDone, inlineError: true });
  const removing = useCommand(removeActionItemAction, { onDone });
  const disabledReason = useWritingDenial(review);
  const thisAction = { holdId: action.holdId, actionId: action.id };
  return (
    <Form
      draft={draftOf(action)}
      onSubmit={(field) => saving.send({ ...thisAction, ...changesTo(action, fieldsOf(field)) })}
      edits={{ command: "editActionItem", id: action.id }}
    >
      <Fields action={action} />
      <EditFooter
        saving={saving}
        remove={{
          pending: removing.pending,
          disabledReason,
          onClick: () => removing.send({ ...thisAction, version: action.version }),
        }}
      />
    </Form>
  );
}
