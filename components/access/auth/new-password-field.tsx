import { Field, Input } from "@/components/shared/ui/field";
import { maxPasswordLength, minPasswordLength } from "@/lib/domain/access/team";

export function NewPasswordField({ label }: { label: string }) {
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
