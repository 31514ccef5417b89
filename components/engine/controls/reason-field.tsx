import { Field, Input } from "@/components/shared/ui/field";

/** For a command whose reason may be left out. */
export function OptionalReasonField() {
  return (
    <Field label="Reason" hint="Optional. It goes on the audit trail.">
      <Input name="reason" maxLength={2000} autoComplete="off" />
    </Field>
  );
}
