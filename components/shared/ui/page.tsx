import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "./link";

export function Page({ children }: { children: ReactNode }) {
  return <div className="mx-auto flex w-full max-w-7xl flex-col gap-4 px-4 py-5 md:px-6">{children}</div>;
}

interface PageHeaderProps {
  title: ReactNode;
  /** Badges beside the title. */
  status?: ReactNode;
  description?: ReactNode;
  parent?: { href: string; label: string };
  actions?: ReactNode;
}

export function PageHeader({ title, status, description, parent, actions }: PageHeaderProps) {
  return (
    <div className="flex flex-wrap items-start justify-between gap-x-6 gap-y-3">
      <div className={clsx("min-w-0 flex-1", parent || description ? "basis-56" : "basis-32")}>
        <div className="flex min-h-8 flex-wrap items-center gap-x-2 gap-y-1">
          {parent && (
            <Link
              href={parent.href}
              className="flex items-center gap-2 text-ink-faint text-lg hover:text-ink print:hidden"
            >
              {parent.label}
              <ChevronRight aria-hidden className="size-4" />
            </Link>
          )}
          <h1 className="wrap-anywhere min-w-0 font-semibold text-lg tracking-tight">{title}</h1>
          {status}
        </div>
        {description && <div className="wrap-anywhere text-ink-soft">{description}</div>}
      </div>
      {actions && <div className="flex flex-wrap items-center gap-2 print:hidden">{actions}</div>}
    </div>
  );
}
