"use client";

import { clsx } from "clsx";
import { ExternalLink } from "lucide-react";
import type { ReactNode } from "react";
import { Checkbox } from "@/components/shared/ui/field";
import { toast } from "@/components/shared/ui/toast";
import { useCommand } from "@/components/shared/use-command";
import { editActionItemAction } from "@/lib/actions/assurance";
import { useDenial } from "@/lib/client/shared/viewer";
import type { ReviewAction } from "@/lib/contract/assurance/reviews";

interface ActionRowProps {
  action: ReviewAction;
  /** Where the item came from, shown after its owner. */
  origin?: ReactNode;
  children?: ReactNode;
}

export function ActionRow({ action, origin, children }: ActionRowProps) {
  const { id: actionId, holdId, text, owner, link, doneAt } = action;
  const denial = useDenial("operate");
  const { send, pending } = useCommand(editActionItemAction, {
    onDone: (saved) => toast(saved.doneAt ? "Marked as done." : "Marked as open."),
  });
  return (
    <li className="flex break-inside-avoid items-start gap-3 px-4 py-2">
      <Checkbox
        className="mt-1.25"
        aria-label={`Done: ${text}`}
        title={denial}
        disabled={denial !== undefined}
        checked={(doneAt !== null) !== pending}
        onChange={() => send({ holdId, actionId, expected: {}, done: doneAt === null })}
      />
      <div className="wrap-anywhere min-w-0 flex-1 pt-0.5">
        <p className={clsx("whitespace-pre-wrap", doneAt && "text-ink-faint line-through")}>{text}</p>
        <p className="flex min-h-6 flex-wrap items-center gap-x-3 text-ink-faint text-xs">
          {owner ?? "No owner"}
          {link && (
            <a
              href={link}
              target="_blank"
              rel="noreferrer"
              className="inline-flex items-center gap-1 py-1 underline underline-offset-2 hover:text-ink"
            >
              <span className="print:hidden">{new URL(link).host}</span>
              <span className="not-print:hidden">{link}</span>
              <ExternalLink aria-hidden className="size-3 shrink-0 print:hidden" />
            </a>
          )}
          {origin}
        </p>
      </div>
      {children}
    </li>
  );
}
