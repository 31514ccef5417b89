"use client";

import { useQuery } from "@tanstack/react-query";
import { TriangleAlert } from "lucide-react";
import { type ReactNode, use, useState } from "react";
import { combineTexts } from "@/lib/client/shared/combine-texts";
import { type DraftField, writeDraftField } from "@/lib/client/shared/drafts";
import { apiQuery } from "@/lib/client/shared/query";
import { isSameValue } from "@/lib/domain/shared/same-value";
import { Button } from "./button";
import { EditContext, type Edited, FormContext } from "./form-context";
import { Time } from "./time";
import { useDraftKey, useStoredDraft } from "./use-draft";

interface ConflictProps<Value> {
  /** The field's name in the draft. */
  field: string;
  /** Its name in the command's input, if that differs. */
  path?: string | undefined;
  /** What it holds on the server, as the draft would hold it. */
  saved: Value;
  describe?: ((value: Value) => string) | undefined;
  /** For a text, whose two versions can be combined: what to put between them. */
  separator?: " " | "\n" | undefined;
}

/**
 * In a form that `edits` something, shows both versions of a field that was saved by someone else after the viewer began
 * to change it. The form is not sent until they have chosen. `Field` includes this for a control with a `defaultValue`.
 */
export function Conflict<Value>(props: ConflictProps<Value>) {
  const editing = use(EditContext);
  const draftKey = useDraftKey();
  if (!editing || draftKey === null) return null;
  return <Versions key={editing.saves} {...props} {...editing} draftKey={draftKey} />;
}

type VersionsProps<Value> = ConflictProps<Value> & { edited: Edited; isSending: boolean; draftKey: string };

function Versions<Value>(props: VersionsProps<Value>) {
  const { field, path = field, saved, separator, edited, isSending, draftKey } = props;
  const form = use(FormContext);
  const typed = useStoredDraft(draftKey, (draft) => draft?.fields[field]);
  // Whichever version was not chosen stays in view, so that words can still be copied from it.
  const [chosen, setChosen] = useState<{ against: Value; setAside: DraftField | null }>();
  const text = (value: unknown) => (props.describe ? props.describe(value as Value) : String(value ?? ""));
  const theirs = <Version label={<SavedBy {...edited} field={path} />}>{text(saved)}</Version>;

  // The viewer's own save may show on the page before its answer has come.
  if (typed && !isSending && !isSameValue(typed.base, saved) && !isSameValue(typed.value, saved)) {
    const choose = (value: unknown) => {
      const isTheirs = isSameValue(value, saved);
      writeDraftField(draftKey, field, isTheirs ? null : { value, base: saved });
      setChosen({ against: saved, setAside: isTheirs ? typed : null });
      form?.showProblems([]);
    };
    const texts = { base: String(typed.base ?? ""), theirs: String(saved ?? ""), mine: String(typed.value) };
    return (
      <div
        role="alert"
        data-conflict
        data-problem
        className="col-span-full flex w-full min-w-0 flex-col gap-2 rounded-lg bg-warn-soft p-3"
      >
        <p tabIndex={-1} data-focus className="flex gap-2 font-medium text-warn outline-none">
          <TriangleAlert aria-hidden className="mt-0.5 size-4 shrink-0" />
          This was changed while you were editing it. Choose what to keep.
        </p>
        {theirs}
        <Version label="Yours, not saved">{text(typed.value)}</Version>
        <div className="flex flex-wrap gap-2">
          <Button size="sm" onClick={() => choose(saved)}>
            Keep theirs
          </Button>
          <Button size="sm" onClick={() => choose(typed.value)}>
            Keep mine
          </Button>
          {separator && (
            <Button size="sm" onClick={() => choose(combineTexts(texts, separator))}>
              Combine them
            </Button>
          )}
        </div>
      </div>
    );
  }
  if (!chosen || !isSameValue(chosen.against, saved)) return null;
  return (
    <div
      ref={takeFocus}
      tabIndex={-1}
      className="col-span-full flex w-full min-w-0 flex-col gap-2 rounded-lg bg-muted p-3 outline-none"
    >
      {chosen.setAside ? <Version label="Yours, set aside">{text(chosen.setAside.value)}</Version> : theirs}
      <p className="text-ink-soft text-xs">
        {chosen.setAside ? "The field holds their version." : "Saving replaces this version."}
      </p>
    </div>
  );
}

/** The button that was pressed is gone, and the focus would be lost with it. */
function takeFocus(element: HTMLElement | null): void {
  element?.focus({ preventScroll: true });
}

function SavedBy(query: Edited & { field: string }) {
  const edit = useQuery(apiQuery("getLastEdit", query, { everyMs: 1000 })).data?.edit;
  if (!edit) return "The saved version";
  return (
    <>
      Saved by {edit.by.name}, <Time at={edit.at} />
    </>
  );
}

function Version({ label, children }: { label: ReactNode; children: string }) {
  return (
    <figure className="wrap-anywhere min-w-0">
      <figcaption className="mb-0.5 text-ink-soft text-xs">{label}</figcaption>
      <blockquote className="whitespace-pre-wrap border-ink-faint border-l-2 py-0.5 pl-2.5">
        {children || <span className="text-ink-faint">Empty</span>}
      </blockquote>
    </figure>
  );
}
