"use client";

import { clsx } from "clsx";
import type { ComponentProps } from "react";
import { Notice } from "./notice";

interface FormProps extends Omit<ComponentProps<"form">, "onSubmit"> {
  /** `field(name)` gives what was typed there. The fields keep their text, in case it is refused. */
  onSubmit(field: (name: string) => string): void;
}

export function Form({ onSubmit, className, ...rest }: FormProps) {
  return (
    <form
      // If the form is sent before scripts have loaded, the default GET would put what was typed into the address.
      method="post"
      className={className ?? "flex flex-col gap-4"}
      onSubmit={(event) => {
        event.preventDefault();
        // React bubbles events out of a dialog to the form that opened it.
        event.stopPropagation();
        const data = new FormData(event.currentTarget);
        onSubmit((name) => String(data.get(name) ?? ""));
      }}
      {...rest}
    />
  );
}

export function FormError({ error }: { error: string | null | undefined }) {
  return error ? <Notice tone="bad" role="alert" title={error} /> : null;
}

export function FormActions({ className, ...rest }: ComponentProps<"div">) {
  return <div className={clsx("flex flex-wrap items-center justify-end gap-2", className)} {...rest} />;
}
