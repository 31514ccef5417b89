import { clsx } from "clsx";
import { type ComponentProps, type ReactNode, useId } from "react";

export function Card({ className, ...rest }: ComponentProps<"div">) {
  return <div className={clsx("min-w-0 rounded-lg border bg-surface", className)} {...rest} />;
}

interface SectionProps {
  title: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  /** No padding, for a table or a list that reaches the edges. */
  flush?: boolean;
  className?: string;
  children: ReactNode;
}

/** A titled card, and a named region for screen readers. */
export function Section({ title, description, actions, flush, className, children }: SectionProps) {
  const titleId = useId();
  return (
    <section
      aria-labelledby={titleId}
      className={clsx("min-w-0 overflow-clip rounded-lg border bg-surface", className)}
    >
      <div className="flex min-h-11 break-after-avoid flex-wrap items-center justify-between gap-x-4 gap-y-2 border-b px-4 py-2">
        <div className="min-w-0">
          <h2 id={titleId} className="wrap-anywhere font-medium">
            {title}
          </h2>
          {description && <p className="text-ink-faint text-xs">{description}</p>}
        </div>
        {actions && <div className="flex flex-wrap items-center gap-2 print:hidden">{actions}</div>}
      </div>
      <div className={clsx(!flush && "p-4")}>{children}</div>
    </section>
  );
}
