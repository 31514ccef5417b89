import { clsx } from "clsx";
import type { ComponentProps, ReactNode } from "react";

/** Named values, as many to a row as fit. */
export function Facts({ className, ...rest }: ComponentProps<"dl">) {
  return (
    <dl className={clsx("grid grid-cols-[repeat(auto-fill,minmax(9rem,1fr))] gap-x-6 gap-y-3", className)} {...rest} />
  );
}

export function Fact({ label, children }: { label: string; children: ReactNode }) {
  return (
    <div className="min-w-0">
      <dt className="text-ink-faint text-xs">{label}</dt>
      <dd className="wrap-anywhere mt-0.5">{children}</dd>
    </div>
  );
}
