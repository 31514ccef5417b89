import { clsx } from "clsx";
import { type ComponentProps, cloneElement, type ReactElement, type ReactNode, useId } from "react";

// 16 px on a phone, or Safari zooms in on focus.
const control =
  "min-w-0 rounded-md border border-line-strong bg-surface px-2.5 text-ink -outline-offset-1 placeholder:text-ink-faint disabled:opacity-50 aria-invalid:border-bad-solid pointer-coarse:text-[1rem]";

export function Input({ className, ...rest }: ComponentProps<"input">) {
  return <input className={clsx(control, "h-8 pointer-coarse:h-10", className)} {...rest} />;
}

export function Textarea({ className, ...rest }: ComponentProps<"textarea">) {
  return <textarea rows={3} className={clsx(control, "py-1.5", className)} {...rest} />;
}

export function Select({ className, ...rest }: ComponentProps<"select">) {
  return <select className={clsx(control, "h-8 pr-7 pointer-coarse:h-10", className)} {...rest} />;
}

export function Checkbox({ className, ...rest }: ComponentProps<"input">) {
  return <input type="checkbox" className={clsx("size-3.5 shrink-0 cursor-pointer", className)} {...rest} />;
}

interface FieldProps {
  label: string;
  hint?: ReactNode;
  error?: string | null | undefined;
  className?: string;
  /** One Input, Textarea or Select. */
  children: ReactElement<ComponentProps<"input">>;
}

export function Field({ label, hint, error, className, children }: FieldProps) {
  const id = useId();
  const note = error ?? hint;
  return (
    <div className={clsx("flex min-w-0 flex-col gap-1", className)}>
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      {cloneElement(children, {
        id,
        "aria-describedby": note ? `${id}-note` : undefined,
        "aria-invalid": error ? true : undefined,
      })}
      {note && (
        <p
          id={`${id}-note`}
          role={error ? "alert" : undefined}
          className={clsx("text-xs", error ? "text-bad" : "text-ink-faint")}
        >
          {note}
        </p>
      )}
    </div>
  );
}

/** A checkbox or a radio button, with its label. */
export function Choice({ className, children, ...input }: ComponentProps<"input">) {
  return (
    <label className={clsx("flex min-h-6 cursor-pointer items-start gap-2", className)}>
      <input type="checkbox" className="mt-0.75 size-3.5 shrink-0" {...input} />
      <span className="wrap-anywhere min-w-0">{children}</span>
    </label>
  );
}
