"use client";

import { Pencil, Pin } from "lucide-react";
import { useState } from "react";
import { CommandDialog, CommandFooter } from "@/components/shared/command-dialog";
import { Dialog } from "@/components/shared/ui/dialog";
import { DraftButton } from "@/components/shared/ui/draft-button";
import { Choice, Field, Textarea } from "@/components/shared/ui/field";
import { Form } from "@/components/shared/ui/form";
import { Section } from "@/components/shared/ui/section";
import { useDraftState } from "@/components/shared/ui/use-draft";
import { useCommand } from "@/components/shared/use-command";
import { addReviewNoteAction, editReviewNoteAction, removeReviewNoteAction } from "@/lib/actions/assurance";
import { changesTo } from "@/lib/client/shared/changes";
import type { Review, ReviewNote } from "@/lib/contract/assurance/reviews";
import { iso } from "@/lib/domain/shared/time";
import { EditFooter, useWritingDenial } from "./editing";
import { MomentLink, type Moments, sincePlaced } from "./moment";

const newDraftOf = (holdId: string) => `new note ${holdId}`;
const draftOf = (note: ReviewNote) => `note ${note.id}`;

interface AtMoment {
  review: Review;
  /** The moment that the scrubber is at. */
  moment: number;
}

export function PinNoteButton({ review, moment }: AtMoment) {
  const disabledReason = useWritingDenial(review);
  return (
    <CommandDialog
      draft={newDraftOf(review.hold.id)}
      button={{ children: "Pin a note", icon: <Pin />, size: "sm", className: "print:hidden", disabledReason }}
      title="Pin a note"
      description="Say what you saw or did at this moment."
    >
      {(close) => <NewNote review={review} moment={moment} onDone={close} />}
    </CommandDialog>
  );
}

function NewNote({ review: { hold }, moment: scrubbed, onDone }: AtMoment & { onDone(): void }) {
  // The moment is fixed when the form opens, because the playback may be playing or following a standing hold.
  const [openedAt] = useState(scrubbed);
  // It goes into the draft with the text, so that a restored note is pinned to the moment that it was written about.
  const draft = newDraftOf(hold.id);
  const [draftedAt, setDraftedAt] = useDraftState<number | null>("moment", null, draft);
  const moment = draftedAt ?? openedAt;
  const { send, pending, error } = useCommand(addReviewNoteAction, { onDone, inlineError: true });
  return (
    <Form draft={draft} onSubmit={(field) => send({ holdId: hold.id, at: iso(moment), text: field("text") })}>
      <Field label={`Note at ${sincePlaced(moment, Date.parse(hold.requestedAt))}`}>
        <Textarea
          name="text"
          required
          maxLength={2000}
          onChange={({ target }) => setDraftedAt(target.value ? moment : null)}
        />
      </Field>
      <CommandFooter error={error} pending={pending}>
        Pin it
      </CommandFooter>
    </Form>
  );
}

export function Notes({ review, moments, moment }: AtMoment & { moments: Moments }) {
  const denial = useWritingDenial(review);
  // A copy, so that the form and its text outlive the note's removal by someone else.
  const [edited, setEdited] = useState<ReviewNote | null>(null);
  const latest = review.notes.find(({ id }) => id === edited?.id) ?? edited;
  return (
    <>
      {review.notes.length > 0 && (
        <Section flush title="Notes">
          <ul className="divide-y">
            {review.notes.map((note) => (
              <li key={note.id} className="flex break-inside-avoid items-start gap-3 px-4 py-2">
                <div className="w-20 shrink-0">
                  <MomentLink at={note.at} moments={moments} />
                </div>
                <div className="wrap-anywhere min-w-0 flex-1 pt-0.5">
                  <p className="whitespace-pre-wrap">{note.text}</p>
                  <p className="text-ink-faint text-xs">
                    {note.createdBy.name}
                    {note.editedBy && `, edited by ${note.editedBy.name}`}
                  </p>
                </div>
                <DraftButton
                  draft={draftOf(note)}
                  variant="ghost"
                  size="icon"
                  className="print:hidden"
                  aria-label={`Edit the note: ${note.text.slice(0, 80)}`}
                  icon={<Pencil />}
                  disabledReason={denial}
                  onClick={() => setEdited(note)}
                />
              </li>
            ))}
          </ul>
        </Section>
      )}
      <Dialog title="Edit the note" open={latest !== null} onOpenChange={() => setEdited(null)}>
        {latest && <EditNote review={review} moment={moment} note={latest} onDone={() => setEdited(null)} />}
      </Dialog>
    </>
  );
}

function EditNote({ review: { hold }, moment, note, onDone }: AtMoment & { note: ReviewNote; onDone(): void }) {
  const saving = useCommand(editReviewNoteAction, { onDone, inlineError: true });
  const removing = useCommand(removeReviewNoteAction, { onDone });
  const thisNote = { holdId: hold.id, noteId: note.id };
  return (
    <Form
      draft={draftOf(note)}
      onSubmit={(field) =>
        saving.send({
          ...thisNote,
          ...changesTo(note, { text: field("text"), at: field("move") ? iso(moment) : note.at }),
        })
      }
      edits={{ command: "editReviewNote", id: note.id }}
    >
      <Field label="Note">
        <Textarea name="text" required maxLength={2000} defaultValue={note.text} />
      </Field>
      <Choice name="move">
        Move the note to the playback's current moment, {sincePlaced(moment, Date.parse(hold.requestedAt))}
      </Choice>
      <EditFooter
        saving={saving}
        remove={{ pending: removing.pending, onClick: () => removing.send({ ...thisNote, version: note.version }) }}
      />
    </Form>
  );
}
