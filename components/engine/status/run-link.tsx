import { clsx } from "clsx";
import { Link } from "@/components/shared/ui/link";
import { shortId } from "@/lib/domain/shared/format";

export interface RunRef {
  id: string;
  agent: string;
}

export function runName({ id, agent }: RunRef): string {
  return `${agent} ${shortId(id)}`;
}

export function RunLink({ run, className }: { run: RunRef; className?: string }) {
  return (
    <Link href={`/runs/${run.id}`} className={clsx("group inline-flex max-w-full items-baseline gap-1.5", className)}>
      <span className="truncate font-medium underline-offset-2 group-hover:underline">{run.agent}</span>{" "}
      <span className="shrink-0 font-mono text-ink-faint text-xs">{shortId(run.id)}</span>
    </Link>
  );
}
