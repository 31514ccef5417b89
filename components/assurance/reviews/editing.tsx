"use client";

import { type ReactNode, useState } from "react";
import { Button, type ButtonProps } from "@/components/shared/ui/button";
import { DialogCancel } from "@/components/shared/ui/dialog";
import { FormActions, FormError } from "@/components/shared/ui/form";
import { Notice } from "@/components/shared/ui/notice";
import type { Failure } from "@/lib/client/shared/command";
import { useDenial } from "@/lib/client/shared/viewer";
import type { Review } from "@/lib/contract/assurance/reviews";
import type { ActorRef } from "@/sdk/src/protocol";

/** Why the viewer may not write in the review, for a button's `disabledReason`. */
export function useWritingDenial({ status }: Review): string | undefined {
  return useDenial("operate") ?? (status === "closed" ? "The review is closed. Reopen it to change this." : undefined);
}

interface BaseVersion {
  version: number;
  denial: string | undefined;
  notice(isSaving: boolean): ReactNode;
}

/**
 * For a form that edits `latest`, which stays live while they type. It saves against the version that it began with.
 * If someone else saves first, `notice` shows their words, and saving is barred until the viewer has chosen.
 */
export function useBaseVersion(latest: { version: number; editedBy: ActorRef | null }, theirs: string): BaseVersion {
  const [version, setVersion] = useState(latest.version);
  const hasMoved = latest.version !== version;
  const who = latest.editedBy?.name ?? "Someone";
  return {
    version,
    denial: hasMoved ? `${who} has changed this. Read their version first.` : undefined,
    // The viewer's own save may show on the page before its answer has come.
    notice: (isSaving) =>
      hasMoved &&
      !isSaving && (
        <Notice
          tone="warn"
          role="alert"
          title={`${who} saved this while you were editing`}
          actions={
            <Button size="sm" onClick={() => setVersion(latest.version)}>
              I have read it
            </Button>
          }
        >
          <blockquote className="my-1 whitespace-pre-wrap border-l-2 pl-2 text-ink">{theirs || "(empty)"}</blockquote>
          Your text is still here. Saving replaces their version, so first copy in whatever you want to keep from it.
        </Notice>
      ),
  };
}

interface EditFooterProps {
  base: BaseVersion;
  saving: { pending: boolean; error: Failure | null };
  remove: ButtonProps;
}

/** Ends the dialog in which a note or an action item is edited. */
export function EditFooter({ base, saving, remove }: EditFooterProps) {
  return (
    <>
      {base.notice(saving.pending) || <FormError error={saving.error} />}
      <FormActions>
        <Button variant="danger" className="mr-auto" {...remove} disabledReason={remove.disabledReason ?? base.denial}>
          Remove
        </Button>
        <DialogCancel />
        <Button type="submit" variant="primary" pending={saving.pending} disabledReason={base.denial}>
          Save
        </Button>
      </FormActions>
    </>
  );
}
