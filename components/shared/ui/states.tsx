import { clsx } from "clsx";
import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { isInvalidInput } from "@/lib/client/shared/api";
import { ButtonLink } from "./link";

interface EmptyStateProps {
  icon?: ReactNode;
  title: string;
  /** What to do next. */
  children?: ReactNode;
  action?: ReactNode;
}

export function EmptyState({ icon, title, children, action }: EmptyStateProps) {
  return (
    <div className="flex flex-col items-center px-4 py-10 text-center">
      {icon && <div className="mb-3 rounded-lg border bg-canvas p-2 text-ink-faint [&_svg]:size-4">{icon}</div>}
      <p className="font-medium">{title}</p>
      {children && <div className="wrap-anywhere mt-1 max-w-md text-ink-soft">{children}</div>}
      {action && <div className="mt-4 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}

function ErrorState({ error }: { error: Error | null }) {
  const isOfAddress = isInvalidInput(error);
  return (
    <div role="alert">
      <EmptyState
        icon={<CircleAlert />}
        title={isOfAddress ? "A filter in this page's address cannot be used" : "This could not be loaded"}
        action={isOfAddress && <ButtonLink href="?">Clear the filters</ButtonLink>}
      >
        {error?.message ?? "Trying again."}
      </EmptyState>
    </div>
  );
}

export function LoadingState({ lines = 3 }: { lines?: number }) {
  return (
    <div role="status" className="flex flex-col gap-3 p-4">
      <span className="sr-only">Loading</span>
      {Array.from({ length: lines }, (_, line) => line).map((line) => (
        <div key={line} className={clsx("h-4 rounded bg-muted motion-safe:animate-pulse", line % 2 && "w-2/3")} />
      ))}
    </div>
  );
}

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: Error | null; errorUpdateCount?: number };
  children(data: Data): ReactNode;
}

/** A failed refresh keeps the last answer on screen: the shell says that the page is stale. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>) {
  if (query.data !== undefined) return children(query.data);
  // A query forgets its error while it is sent again, which is most of the time on a busy fleet.
  return query.error || query.errorUpdateCount ? <ErrorState error={query.error} /> : <LoadingState />;
}
