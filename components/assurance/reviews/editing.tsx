"use client";

import { Button, type ButtonProps } from "@/components/shared/ui/button";
import { DialogCancel } from "@/components/shared/ui/dialog";
import { FormActions, FormError } from "@/components/shared/ui/form";
import type { Failure } from "@/lib/client/shared/command";
import { useDenial } from "@/lib/client/shared/viewer";
import type { Review } from "@/lib/contract/assurance/reviews";

/** Why the viewer may not write in the review, for a button's `disabledReason`. */
export function useWritingDenial({ status }: Review): string | undefined {
  return useDenial("operate") ?? (status === "closed" ? "The review is closed. Reopen it to change this." : undefined);
}

interface EditFooterProps {
  saving: { pending: boolean; error: Failure | null };
  remove: ButtonProps;
}

/** Ends the dialog in which a note or an action item is edited. */
export function EditFooter({ saving, remove }: EditFooterProps) {
  return (
    <>
      <FormError error={saving.error} />
      <FormActions>
        <Button variant="danger" className="mr-auto" {...remove}>
          Remove
        </Button>
        <DialogCancel />
        <Button type="submit" variant="primary" pending={saving.pending}>
          Save
        </Button>
      </FormActions>
    </>
  );
}
