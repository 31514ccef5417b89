"use client";

import { type ReactNode, useState } from "react";
import { Button } from "@/components/shared/ui/button";
import { Form, FormError } from "@/components/shared/ui/form";
import { type Failure, failureOf } from "@/lib/client/shared/command";
import { useHydrated } from "@/lib/client/shared/live/provider";

interface AuthFormProps {
  submit(field: (name: string) => string): Promise<void>;
  label: string;
  next: string;
  children: ReactNode;
}

/** These forms do not use `useCommand`, which needs the dashboard's layout and someone who is signed in. */
export function AuthForm({ submit, label, next, children }: AuthFormProps) {
  const hydrated = useHydrated();
  const [pending, setPending] = useState(false);
  const [error, setError] = useState<Failure | null>(null);
  return (
    <Form
      draft={null}
      onSubmit={async (field) => {
        setPending(true);
        setError(null);
        const failure = await submit(field).then(() => null, failureOf);
        if (failure === null) return location.assign(next);
        setError(failure);
        setPending(false);
      }}
    >
      {children}
      <FormError error={error} />
      <Button type="submit" variant="primary" pending={pending} disabled={!hydrated}>
        {label}
      </Button>
      <noscript>Signing in needs JavaScript.</noscript>
    </Form>
  );
}
