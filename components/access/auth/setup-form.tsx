"use client";

import { Field, Input } from "@/components/shared/ui/field";
import { createAdminAction } from "@/lib/actions/setup";
import { signIn } from "@/lib/client/shared/session";
import { AuthForm } from "./auth-form";
import { NewPasswordField } from "./new-password-field";

export function SetupForm({ token }: { token: string }) {
  async function submit(field: (name: string) => string) {
    const [name, email, password] = [field("name"), field("email"), field("password")];
    const result = await createAdminAction({ token, name, email, password });
    return result.ok ? signIn(email, password) : result.message;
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
