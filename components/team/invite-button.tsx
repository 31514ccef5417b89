import { UserPlus } from "lucide-react";
import { useState } from "react";
import { CommandFooter } from "@/components/commands/command-dialog";
import { useCommand } from "@/components/commands/use-command";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/field";
import { Form } from "@/components/ui/form";
import type { MemberRole } from "@/lib/domain/access";
import type { OneTimeLink } from "@/lib/domain/team";
import { inviteMember } from "./commands";
import { RoleChoice, ShownLink } from "./parts";

export function InviteButton() {
  return (
    <Dialog title="Invite someone" trigger={<Button icon={<UserPlus />}>Invite someone</Button>}>
      <InviteForm />
    </Dialog>
  );
}

function InviteForm() {
  const [link, setLink] = useState<OneTimeLink>();
  const { send, pending, error } = useCommand(inviteMember, { inlineError: true, onDone: setLink });
  if (link) return <ShownLink link={link} />;
  return (
    <Form onSubmit={(field) => send({ email: field("email"), role: field("role") as MemberRole })}>
      <Field label="Email" hint="They sign in with it. Pausepoint sends no mail: you get a link to pass on.">
        <Input name="email" type="email" required autoComplete="off" />
      </Field>
      <RoleChoice initial="viewer" />
      <CommandFooter error={error} pending={pending}>
        Create the link
      </CommandFooter>
    </Form>
  );
}
