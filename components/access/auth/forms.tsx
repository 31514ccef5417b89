"use client";

import { Field, Input } from "@/components/shared/ui/field";
import { acceptInvitationAction, createAdminAction, resetPasswordAction } from "@/lib/actions/access";
import { callAction } from "@/lib/client/shared/command";
import { changePassword, signIn } from "@/lib/client/shared/session";
import { maxPasswordLength, minPasswordLength } from "@/lib/contract/shared/codes";
import { AuthForm } from "./auth-form";

interface LinkFormProps {
  token: string;
  email: string;
}

/** Shows the account's email address, which also tells a password manager whose password this is. */
function FixedEmail({ email }: { email: string }) {
  return (
    <Field label="Email">
      <Input name="email" type="email" autoComplete="username" value={email} readOnly className="text-ink-soft" />
    </Field>
  );
}

export function JoinForm({ token, email }: LinkFormProps) {
  async function submit(field: (name: string) => string) {
    await callAction(() => acceptInvitationAction({ token, name: field("name"), password: field("password") }));
    return signIn(email, field("password"));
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
    await callAction(() => resetPasswordAction({ token, password: field("password") }));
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

export function SetupForm({ token }: { token: string }) {
  async function submit(field: (name: string) => string) {
    const [name, email, password] = [field("name"), field("email"), field("password")];
    await callAction(() => createAdminAction({ token, name, email, password }));
    return signIn(email, password);
  }
  return (
    <AuthForm label="Create the admin" next="/" submit={submit}>
      <Field label="Name" hint="Shown beside every command that you give.">
        <Input name="name" autoComplete="name" maxLength={100} required autoFocus />
      </Field>
      <Field label="Email">
        <Input name="email" type="email" autoComplete="username" required />
      </Field>
      <NewPasswordField label="Password" />
    </AuthForm>
  );
}

export function SignInForm({ next }: { next: string }) {
  return (
    <AuthForm label="Sign in" next={next} submit={(field) => signIn(field("email"), field("password"))}>
      <Field label="Email">
        <Input name="email" type="email" autoComplete="username" required autoFocus />
      </Field>
      <Field label="Password">
        <Input name="password" type="password" autoComplete="current-password" required />
      </Field>
    </AuthForm>
  );
}

export function ChangePasswordForm() {
  return (
    <AuthForm
      label="Change the password"
      next="/account?changed"
      submit={(field) => changePassword(field("current"), field("password"))}
    >
      <Field label="Current password">
        <Input name="current" type="password" autoComplete="current-password" required />
      </Field>
      <NewPasswordField label="New password" />
    </AuthForm>
  );
}

function NewPasswordField({ label }: { label: string }) {
  return (
    <Field label={label} hint={`At least ${minPasswordLength} characters.`}>
      <Input
        name="password"
        type="password"
        autoComplete="new-password"
        minLength={minPasswordLength}
        maxLength={maxPasswordLength}
        required
      />
    </Field>
  );
}
