"use client";

import { useState } from "react";
import { Button } from "@/components/shared/ui/button";
import { Textarea } from "@/components/shared/ui/field";
import { Form, FormActions, FormError } from "@/components/shared/ui/form";
import { Section } from "@/components/shared/ui/section";
import { useCommand } from "@/components/shared/use-command";
import { editReviewSummaryAction } from "@/lib/actions/assurance";
import type { Review } from "@/lib/contract/assurance/reviews";
import { draftSummary } from "@/lib/domain/assurance/reviews/words";
import { useBaseVersion, useWritingDenial } from "./editing";

export function Summary({ review }: { review: Review }) {
  const { text, editedBy } = review.summary;
  const [isEditing, setEditing] = useState(false);
  const denial = useWritingDenial(review);
  return (
    <Section
      title="Summary"
      actions={
        !isEditing && (
          <Button size="sm" disabledReason={denial} onClick={() => setEditing(true)}>
            {text ? "Edit the summary" : "Write the summary"}
          </Button>
        )
      }
    >
      {isEditing ? (
        <SummaryForm review={review} onDone={() => setEditing(false)} />
      ) : (
        <>
          <p className="wrap-anywhere max-w-3xl whitespace-pre-wrap">{text || draftSummary(review)}</p>
          <p className="mt-2 text-ink-faint text-xs">
            {text && editedBy ? `Last saved by ${editedBy.name}` : "A draft, generated from the records"}
          </p>
        </>
      )}
    </Section>
  );
}

function SummaryForm({ review, onDone }: { review: Review; onDone(): void }) {
  const { summary, hold } = review;
  const [first] = useState(summary.text || draftSummary(review));
  const base = useBaseVersion(summary, summary.text);
  const denial = useWritingDenial(review) ?? base.denial;
  const { send, pending, error } = useCommand(editReviewSummaryAction, { onDone, inlineError: true });
  return (
    <Form
      draft={`summary ${hold.id}`}
      onSubmit={(field) => send({ holdId: hold.id, summary: field("summary"), version: base.version })}
    >
      <Textarea name="summary" aria-label="Summary" rows={6} maxLength={20_000} defaultValue={first} autoFocus />
      {base.notice(pending) || <FormError error={error} />}
      <FormActions>
        <Button onClick={onDone}>Cancel</Button>
        <Button type="submit" variant="primary" pending={pending} disabledReason={denial}>
          Save the summary
        </Button>
      </FormActions>
    </Form>
  );
}
