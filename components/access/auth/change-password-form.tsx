"use client";

import { Field, Input } from "@/components/shared/ui/field";
import { changePassword } from "@/lib/client/shared/session";
import { AuthForm } from "./auth-form";
import { NewPasswordField } from "./new-password-field";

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
