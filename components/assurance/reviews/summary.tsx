"use client";

import { Button } from "@/components/shared/ui/button";
import { Conflict } from "@/components/shared/ui/conflict";
import { Field, Textarea } from "@/components/shared/ui/field";
import { Form, FormActions, FormError } from "@/components/shared/ui/form";
import { Section } from "@/components/shared/ui/section";
import { useDiscard, useDraftState, useEditing } from "@/components/shared/ui/use-draft";
import { useCommand } from "@/components/shared/use-command";
import { editReviewSummaryAction } from "@/lib/actions/assurance";
import type { Review } from "@/lib/contract/assurance/reviews";
import { useWritingDenial } from "./editing";

export function Summary({ review }: { review: Review }) {
  const { text, editedBy } = review.summary;
  const draft = `summary ${review.hold.id}`;
  const editing = useEditing(draft);
  const denial = useWritingDenial(review);
  return (
    <Section
      title="Summary"
      actions={
        !editing.isOpen && (
          <Button size="sm" disabledReason={denial} onClick={editing.open}>
            {text ? "Edit the summary" : "Write the summary"}
          </Button>
        )
      }
    >
      {editing.isOpen ? (
        <SummaryForm review={review} draft={draft} autoFocus={editing.wasPressed} onDone={editing.close} />
      ) : (
        <>
          <p className="wrap-anywhere max-w-3xl whitespace-pre-wrap">{text || review.draftSummary}</p>
          <p className="mt-2 text-ink-faint text-xs">
            {text && editedBy ? `Last saved by ${editedBy.name}` : "A draft, generated from the records"}
          </p>
        </>
      )}
    </Section>
  );
}

interface SummaryFormProps {
  review: Review;
  draft: string;
  autoFocus: boolean;
  onDone(): void;
}

function SummaryForm({ review, draft, autoFocus, onDone }: SummaryFormProps) {
  const { summary, hold } = review;
  // The generated text only fills an empty form. It follows the records, and a change in it is no conflict.
  const saved = summary.text || null;
  const [typed, setTyped] = useDraftState("summary", saved, draft);
  const text = typed ?? review.draftSummary;
  const discard = useDiscard(draft);
  const denial = useWritingDenial(review);
  const { send, pending, error } = useCommand(editReviewSummaryAction, { onDone, inlineError: true });
  return (
    <Form
      draft={draft}
      edits={{ command: "editReviewSummary", id: hold.id }}
      onSubmit={() => send({ holdId: hold.id, summary: text, expected: { summary: summary.text } })}
    >
      <Field label="Summary" hideLabel path="summary">
        <Textarea
          rows={6}
          maxLength={20_000}
          value={text}
          onChange={({ target }) => setTyped(target.value)}
          autoFocus={autoFocus}
        />
      </Field>
      <Conflict field="summary" saved={saved} separator={"\n"} />
      <FormError error={error} />
      <FormActions>
        <Button
          onClick={() => {
            discard();
            onDone();
          }}
        >
          Cancel
        </Button>
        <Button type="submit" variant="primary" pending={pending} disabledReason={denial}>
          Save the summary
        </Button>
      </FormActions>
    </Form>
  );
}
