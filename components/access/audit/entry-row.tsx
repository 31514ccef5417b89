import { Button } from "@/components/shared/ui/button";
import { CodeBlock } from "@/components/shared/ui/copy";
import { Dialog } from "@/components/shared/ui/dialog";
import { TextLink } from "@/components/shared/ui/link";
import { Time, useTimeFormat } from "@/components/shared/ui/time";
import type { AuditEntry } from "@/lib/contract/access/audit";
import { factsOf } from "@/lib/domain/access/audit/facts";
import { identityOf, reasonOf } from "@/lib/domain/access/audit/reading";
import { formatDuration } from "@/lib/domain/shared/format";

export function EntryRow({ entry }: { entry: AuditEntry }) {
  const { number, at, actor, actorEmail, title, subject, path } = entry;
  return (
    <li className="grid grid-cols-[minmax(0,1fr)_auto_auto] items-baseline gap-x-4 px-4 py-2 md:grid-cols-[9.5rem_12rem_minmax(0,1fr)_auto]">
      <p className="text-ink-soft text-xs max-md:order-2">
        <Time at={at} />
      </p>
      <p className="wrap-anywhere max-md:order-1">
        {actor.name} <span className="block text-ink-faint text-xs">{identityOf(actor, actorEmail)}</span>
      </p>
      <div className="wrap-anywhere max-md:order-4 max-md:col-span-3 max-md:mt-1">
        <p>
          <span className="mr-1 font-medium">{title}</span>{" "}
          {subject !== actorEmail && (path ? <TextLink href={path}>{subject ?? "Open"}</TextLink> : subject)}
        </p>
        <Reason entry={entry} />
        <Facts entry={entry} />
      </div>
      <div className="max-md:order-3">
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
      </div>
    </li>
  );
}

function Reason({ entry }: { entry: AuditEntry }) {
  const { at, kind, reason, laterReason: later } = entry;
  const text = reasonOf(entry);
  if (text === null) return kind === "pause" && <p className="text-ink-faint">No reason was given.</p>;
  return (
    <p className="text-ink-soft">
      “{text}”{" "}
      {later && (
        <span className="text-ink-faint text-xs">
          {reason ? `changed from “${reason}”` : "added"} {formatDuration(Date.parse(later.at) - Date.parse(at))} later
          by {later.by.name}
        </span>
      )}
    </p>
  );
}

function Facts({ entry }: { entry: AuditEntry }) {
  return (
    <p className="flex flex-wrap items-baseline gap-x-3 text-ink-soft text-xs">
      {factsOf(entry, useTimeFormat()).map(({ label, text, path }) => (
        <span key={`${label} ${text}`} className="min-w-0">
          <span className="text-ink-faint">{label}:</span>{" "}
          {path ? (
            <TextLink href={path} className="inline-block leading-6">
              {text}
            </TextLink>
          ) : (
            text
          )}
        </span>
      ))}
    </p>
  );
}
