import { Badge } from "@/components/shared/ui/badge";
import { Button } from "@/components/shared/ui/button";
import { CodeBlock } from "@/components/shared/ui/copy";
import { Dialog } from "@/components/shared/ui/dialog";
import { TextLink } from "@/components/shared/ui/link";
import { Time } from "@/components/shared/ui/time";
import { actionWords, factsOf } from "@/lib/client/access/audit-words";
import type { AuditEntry } from "@/lib/domain/shared/audit";

export function EntryRow({ entry }: { entry: AuditEntry }) {
  const { number, at, actor, action, reason } = entry;
  return (
    <li className="grid grid-cols-[auto_minmax(0,1fr)_auto] items-baseline gap-x-4 px-4 py-2 md:grid-cols-[8rem_12rem_minmax(0,1fr)_auto]">
      <p className="text-ink-soft text-xs">
        <Time at={at} />
      </p>
      <p className="wrap-anywhere">
        {actor.name} {actor.kind === "token" && <Badge>token</Badge>}
      </p>
      <div className="wrap-anywhere max-md:order-last max-md:col-span-3">
        <p>
          <span className="font-medium">{actionWords(action)}</span>
          {reason && <span className="text-ink-soft"> “{reason}”</span>}
        </p>
        <p className="flex flex-wrap gap-x-3 text-ink-soft text-xs">
          {factsOf(entry).map(({ label, text, href }) => (
            <span key={label} className="min-w-0">
              <span className="text-ink-faint">{label}:</span>{" "}
              {href ? (
                <TextLink href={href} className="inline-block leading-6">
                  {text}
                </TextLink>
              ) : (
                <span className="leading-6">{text}</span>
              )}
            </span>
          ))}
        </p>
      </div>
      <Dialog
        wide
        title={`Entry ${number}`}
        trigger={
          <Button size="sm" variant="ghost" aria-label={`Entry #${number} in full`}>
            #{number}
          </Button>
        }
      >
        <CodeBlock label="JSON" code={JSON.stringify(entry, null, 2)} />
      </Dialog>
    </li>
  );
}
