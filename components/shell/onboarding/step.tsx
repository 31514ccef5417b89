import { clsx } from "clsx";
import { Check } from "lucide-react";
import type { ReactNode } from "react";

export function Step({
  number,
  title,
  done,
  children,
}: {
  number: number;
  title: string;
  done: boolean;
  children: ReactNode;
}) {
  return (
    <li className="flex gap-3 p-4 md:p-5">
      <span
        className={clsx(
          "flex size-5 shrink-0 items-center justify-center rounded-full font-medium text-xs",
          done ? "bg-good-soft text-good" : "bg-muted text-ink-soft",
        )}
      >
        {done ? <Check role="img" aria-label="Done" className="size-3" /> : number}
      </span>
      <div className="flex min-w-0 flex-1 flex-col gap-2 text-ink-soft">
        <h2 className="font-medium text-ink">{title}</h2>
        {children}
      </div>
    </li>
  );
}
