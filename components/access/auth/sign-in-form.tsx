"use client";

import { Field, Input } from "@/components/shared/ui/field";
import { signIn } from "@/lib/client/shared/session";
import { AuthForm } from "./auth-form";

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
