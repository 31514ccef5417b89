"use client";

import { Field, Input } from "@/components/shared/ui/field";
import { acceptInvitationAction, resetPasswordAction } from "@/lib/actions/links";
import { signIn } from "@/lib/client/shared/session";
import { AuthForm } from "./auth-form";
import { NewPasswordField } from "./new-password-field";

interface LinkFormProps {
  token: string;
  email: string;
}

/** Also tells a password manager whose password this is. */
function FixedEmail({ email }: { email: string }) {
  return (
    <Field label="Email">
      <Input name="email" type="email" autoComplete="username" value={email} readOnly className="text-ink-soft" />
    </Field>
  );
}

export function JoinForm({ token, email }: LinkFormProps) {
  async function submit(field: (name: string) => string) {
    const result = await acceptInvitationAction({ token, name: field("name"), password: field("password") });
    return result.ok ? signIn(email, field("password")) : result.message;
  }
  return (
    <AuthForm label="Join" next="/" submit={submit}>
      <FixedEmail email={email} />
      <Field label="Name" hint="Shown beside every command that you give.">
        <Input name="name" autoComplete="name" maxLength={100} required autoFocus />
      </Field>
      <NewPasswordField label="Password" />
    </AuthForm>
  );
}

export function ResetPasswordForm({ token, email }: LinkFormProps) {
  async function submit(field: (name: string) => string) {
    const result = await resetPasswordAction({ token, password: field("password") });
    if (!result.ok) return result.message;
    const failure = await signIn(email, field("password"));
    return failure && `Your password is set, but you are not signed in. ${failure}`;
  }
  return (
    <AuthForm label="Set the password" next="/" submit={submit}>
      <FixedEmail email={email} />
      <NewPasswordField label="New password" />
    </AuthForm>
  );
}
