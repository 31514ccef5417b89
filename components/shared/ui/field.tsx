"use client";

import { clsx } from "clsx";
import {
  type ComponentProps,
  cloneElement,
  type FormEvent,
  type ReactElement,
  type ReactNode,
  use,
  useEffect,
  useId,
  useState,
} from "react";
import { Conflict } from "./conflict";
import { FormContext } from "./form-context";
import { type Draftable, useDraftedControl } from "./use-draft";

// 16 px on a phone, or Safari zooms in on focus.
const control =
  "min-w-0 rounded-md border border-line-strong bg-surface px-2.5 text-ink -outline-offset-1 placeholder:text-ink-faint disabled:opacity-50 aria-invalid:border-bad-solid pointer-coarse:text-[1rem]";

export function Input({ className, ...rest }: ComponentProps<"input"> & Draftable) {
  return <input className={clsx(control, "h-8 pointer-coarse:h-10", className)} {...useDraftedControl(rest)} />;
}

export function Textarea({ className, ...rest }: ComponentProps<"textarea"> & Draftable) {
  return <textarea rows={3} className={clsx(control, "py-1.5", className)} {...useDraftedControl(rest)} />;
}

export function Select({ className, ...rest }: ComponentProps<"select"> & Draftable) {
  return <select className={clsx(control, "h-8 pr-7 pointer-coarse:h-10", className)} {...useDraftedControl(rest)} />;
}

export function Checkbox({ className, ...rest }: ComponentProps<"input"> & Draftable) {
  const props = useDraftedControl({ type: "checkbox", ...rest });
  return <input className={clsx("size-3.5 shrink-0 cursor-pointer", className)} {...props} />;
}

/** Holds what the browser or the server found wrong with the controls inside an element, until one of them is edited. */
function useProblem(path: string | undefined, own: string | null | undefined) {
  const form = use(FormContext);
  const [found, show] = useState<string | null>(null);
  const places = form?.places;
  useEffect(() => {
    const place = { path, show };
    places?.add(place);
    return () => void places?.delete(place);
  }, [places, path]);

  function onInvalid(event: FormEvent) {
    // This replaces the browser's own bubble, which shows one problem at a time and soon goes away.
    event.preventDefault();
    event.stopPropagation();
    show((event.target as HTMLInputElement).validationMessage);
    form?.focusFirstProblem();
  }
  const problem = own ?? found;
  return { problem, props: { "data-problem": problem ? "" : undefined, onInvalid, onChange: () => show(null) } };
}

interface Explained {
  /** The field's path in the command's input, such as "cadence.cron". A refusal of it is shown here. */
  path?: string;
  hint?: ReactNode;
  /** A problem that the form found for itself. */
  error?: string | null | undefined;
  className?: string;
}

function Note({ id, problem, hint }: { id: string; problem: string | null; hint: ReactNode }) {
  if (!problem && !hint) return null;
  return (
    <p
      id={id}
      role={problem ? "alert" : undefined}
      className={clsx("wrap-anywhere col-span-full w-full text-xs", problem ? "text-bad" : "text-ink-faint")}
    >
      {problem ?? hint}
    </p>
  );
}

interface FieldProps extends Explained {
  label: string;
  /** Leaves the label to screen readers. */
  hideLabel?: boolean;
  /** Puts a value into words, for a conflict over a Select. */
  describe?(value: string): string;
  /** A button to stand beside the control. */
  action?: ReactNode;
  /** One Input, Textarea or Select. Its name is the default for `path`. */
  children: ReactElement<ComponentProps<"input">>;
}

export function Field({ label, hideLabel, describe, action, path, hint, error, className, children }: FieldProps) {
  const id = useId();
  const { name, type, defaultValue } = children.props;
  const { problem, props } = useProblem(path ?? name, error);
  const isLine = children.type === Input && type === undefined;
  return (
    <div className={clsx("flex min-w-0 flex-col gap-1", className)} {...props}>
      <label htmlFor={id} className={hideLabel ? "sr-only" : "font-medium"}>
        {label}
      </label>
      <div className={clsx("grid gap-2", action ? "grid-cols-[minmax(0,1fr)_auto]" : "grid-cols-1")}>
        {cloneElement(children, {
          id,
          "aria-describedby": problem || hint ? `${id}-note` : undefined,
          "aria-invalid": problem ? true : undefined,
        })}
        {action}
      </div>
      <Note id={`${id}-note`} problem={problem} hint={hint} />
      {name && defaultValue !== undefined && (
        <Conflict
          field={name}
          path={path}
          saved={String(defaultValue)}
          describe={describe}
          separator={children.type === Textarea ? "\n" : isLine ? " " : undefined}
        />
      )}
    </div>
  );
}

interface FieldGroupProps extends Explained {
  legend: string;
  /** Leaves the legend to screen readers. */
  hideLegend?: boolean;
  children: ReactNode;
}

/** Several controls that make one value, such as a set of checkboxes or one of a list's rows. */
export function FieldGroup({ legend, hideLegend, path, hint, error, className, children }: FieldGroupProps) {
  const id = useId();
  const { problem, props } = useProblem(path, error);
  return (
    <fieldset aria-describedby={problem || hint ? id : undefined} className={clsx("min-w-0", className)} {...props}>
      <legend className={hideLegend ? "sr-only" : "mb-1 font-medium"}>{legend}</legend>
      {children}
      <Note id={id} problem={problem} hint={hint} />
    </fieldset>
  );
}

/** A checkbox or a radio button, with its label. */
export function Choice({ className, children, ...input }: ComponentProps<"input"> & Draftable) {
  return (
    <label className={clsx("flex min-h-6 cursor-pointer items-start gap-2", className)}>
      <input className="mt-0.75 size-3.5 shrink-0" {...useDraftedControl({ type: "checkbox", ...input })} />
      <span className="wrap-anywhere min-w-0">{children}</span>
    </label>
  );
}
