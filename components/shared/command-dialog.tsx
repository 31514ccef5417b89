import { type ReactNode, useState } from "react";
import { Button, type ButtonProps } from "@/components/shared/ui/button";
import { Dialog, DialogCancel } from "@/components/shared/ui/dialog";
import { DraftButton } from "@/components/shared/ui/draft-button";
import { FormActions, FormError } from "@/components/shared/ui/form";
import type { Failure } from "@/lib/client/shared/command";
import { useDenial } from "@/lib/client/shared/viewer";

interface CommandDialogProps {
  button: ButtonProps;
  /** The same as that of the `Form` inside. */
  draft: string | null;
  title: string;
  description: string;
  wide?: boolean;
  children(close: () => void): ReactNode;
}

/** A button for operators, which opens a form that says what the command will do. */
export function CommandDialog({ button, draft, children, ...dialog }: CommandDialogProps) {
  const [open, setOpen] = useState(false);
  const denial = useDenial("operate");
  return (
    <Dialog
      {...dialog}
      open={open}
      onOpenChange={setOpen}
      trigger={<DraftButton {...button} draft={draft} disabledReason={denial ?? button.disabledReason} />}
    >
      {children(() => setOpen(false))}
    </Dialog>
  );
}

export function CommandFooter({ error, ...submit }: ButtonProps & { error: Failure | null }) {
  return (
    <>
      <FormError error={error} />
      <FormActions>
        <DialogCancel />
        <Button type="submit" variant="primary" {...submit} />
      </FormActions>
    </>
  );
}
