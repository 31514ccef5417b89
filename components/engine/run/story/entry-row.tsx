import { clsx } from "clsx";
import { Repeat } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useSelection } from "@/components/engine/run/shared/use-selection";
import { ErrorView, ValueView } from "@/components/engine/status/value-view";
import { Badge } from "@/components/shared/ui/badge";
import { Button } from "@/components/shared/ui/button";
import { TextLink } from "@/components/shared/ui/link";
import { Time } from "@/components/shared/ui/time";
import type { Tone } from "@/components/shared/ui/tone";
import type { OperationStatus } from "@/lib/contract/engine/run-parts";
import type { StoryEntry, StoryEvent, StoryFold, StoryOperation } from "@/lib/contract/engine/story";
import {
  figuresOf,
  figuresOfTotals,
  goneWords,
  headingOf,
  namesOf,
  partialFoldWords,
  statusOf,
  timesOf,
  titleOfEvents,
  valueLabelOf,
  wordsInStory,
} from "@/lib/domain/engine/story/words";
import { inOneLine } from "@/lib/domain/engine/values/readable";
import { errorInOneLine } from "@/lib/domain/engine/values/stored-error";
import { formatList, shortId } from "@/lib/domain/shared/format";
import type { Json } from "@/sdk/src/protocol";

interface RowProps<Entry> {
  entry: Entry;
  attached: boolean;
  onOpen(fold: StoryFold): void;
  /** The reader has opened a value, which must then stay where it is. */
  onExpand(): void;
}

const statusTones: Partial<Record<OperationStatus, Tone>> = {
  in_flight: "good",
  held: "held",
  rejected: "warn",
  failed: "bad",
  unknown: "bad",
};

export function keyOf(entry: StoryEntry): string {
  if (entry.type === "operation") return String(entry.eventId ?? entry.operationId);
  return entry.type === "event" ? String(entry.event.id) : `fold ${entry.firstEventId}`;
}

export function EntryRow({ entry, ...rest }: RowProps<StoryEntry>) {
  if (entry.type === "fold") return <FoldRow entry={entry} {...rest} />;
  return entry.type === "event" ? <EventRow entry={entry} {...rest} /> : <OperationRow entry={entry} {...rest} />;
}

function Row({ at, children }: { at: string; children: ReactNode }) {
  return (
    <li className="flex gap-3 px-4 py-1">
      <span className="shrink-0 text-ink-faint text-xs leading-6">
        <Time at={at} style="time" />
      </span>
      <div className="wrap-anywhere min-w-0 flex-1">{children}</div>
    </li>
  );
}

interface ValueProps {
  label: string;
  value: Json | undefined;
  isError?: boolean;
  onExpand(): void;
}

function Value({ label, value, isError, onExpand }: ValueProps) {
  const [isOpen, setOpen] = useState(false);
  if (value === undefined) return null;
  function toggle() {
    if (!isOpen) onExpand();
    setOpen(!isOpen);
  }
  return (
    <>
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={toggle}
        className="flex min-h-6 w-full gap-x-2 rounded py-1 text-left max-sm:flex-col text-xs hover:bg-muted"
      >
        <span className="w-13 shrink-0 text-ink-faint">{label}</span>{" "}
        <span className="wrap-anywhere line-clamp-4 min-w-0 font-mono text-ink-soft sm:line-clamp-1">
          {isError ? errorInOneLine(value) : inOneLine(value)}
        </span>
      </button>
      {isOpen && (
        <div className="mb-1 rounded-md border bg-canvas px-3 py-2">
          {isError ? <ErrorView value={value} /> : <ValueView value={value} />}
        </div>
      )}
    </>
  );
}

function OperationRow({ entry, onExpand }: RowProps<StoryOperation>) {
  const { inspect } = useSelection();
  const { eventId, reply, childId, gone } = entry;
  const { kind, name } = headingOf(entry);
  const status = statusOf(entry);
  return (
    <Row at={entry.at}>
      <div className="flex min-h-6 flex-wrap items-center gap-x-2">
        {kind && <span className="text-ink-faint">{kind}</span>}{" "}
        {eventId === null ? (
          <span className="font-medium">{name}</span>
        ) : (
          <button
            type="button"
            title="Open in the inspector"
            onClick={() => inspect(`operation-${eventId}`)}
            className="min-h-6 text-left font-medium underline-offset-2 hover:underline"
          >
            {name}
          </button>
        )}{" "}
        {status && <Badge tone={statusTones[entry.status]}>{status}</Badge>}{" "}
        {childId && <TextLink href={`/runs/${childId}`}>run {shortId(childId)}</TextLink>}{" "}
        <span className="text-ink-faint text-xs">{figuresOf(entry).join(" · ")}</span>
      </div>
      <Value label="With" value={entry.details} onExpand={onExpand} />
      {reply?.text && <p className="line-clamp-6 whitespace-pre-wrap border-l-2 pl-2">{reply.text}</p>}
      {reply && reply.tools.length > 0 && <p className="text-ink-soft text-xs">Asked for {formatList(reply.tools)}</p>}
      <Value label="Got" value={entry.result} onExpand={onExpand} />
      <Value label="Error" value={entry.error} isError onExpand={onExpand} />
      {gone && <p className="text-ink-faint text-xs">{goneWords[gone]}</p>}
    </Row>
  );
}

function EventRow({ entry: { event, value }, attached, onExpand }: RowProps<StoryEvent>) {
  const { title, detail, tone } = wordsInStory(event, attached);
  return (
    <Row at={event.at}>
      <p className="leading-6">
        <span className={clsx("font-medium", tone === "bad" && "text-bad", tone === "notice" && "text-warn")}>
          {title}
        </span>{" "}
        {event.actor && event.actor.kind !== "system" && (
          <span className="text-ink-faint text-xs">by {event.actor.name}</span>
        )}
      </p>
      {detail && <p className="line-clamp-4 text-ink-soft text-xs">{detail}</p>}
      <Value label={valueLabelOf(event)} value={value} onExpand={onExpand} />
    </Row>
  );
}

function FoldRow({ entry: fold, ...rest }: RowProps<StoryFold>) {
  return (
    <li className="mx-2 my-1 rounded-md border">
      {/* A fold can be taller than the panel, and its count is what the reader must not miss. */}
      <div className="sticky top-0 z-1 flex flex-wrap items-center gap-x-3 gap-y-1 rounded-t-md border-b bg-muted px-2 py-1.5">
        <Badge tone="warn">
          <Repeat aria-hidden />
          {timesOf(fold)}
        </Badge>{" "}
        <span className="wrap-anywhere line-clamp-2 min-w-0 font-medium">{namesOf(fold)}</span>{" "}
        <span className="flex-1 basis-40 text-ink-soft text-xs">
          <Time at={fold.firstAt} style="time" /> to <Time at={fold.lastAt} style="time" />
          {figuresOfTotals(fold.totals).map((figure) => ` · ${figure}`)}
        </span>
        <Button size="sm" onClick={() => rest.onOpen(fold)}>
          Show each
        </Button>
      </div>
      {fold.isPartial && <p className="px-2 pt-1 text-ink-soft text-xs">{partialFoldWords}</p>}
      {fold.events.length > 0 && (
        <Part title={titleOfEvents(fold)}>
          {fold.events.map((entry) => (
            <EventRow key={keyOf(entry)} entry={entry} {...rest} />
          ))}
        </Part>
      )}
      <Part title="Latest round">
        {fold.round.map((entry) => (
          <OperationRow key={keyOf(entry)} entry={entry} {...rest} />
        ))}
      </Part>
    </li>
  );
}

function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <>
      <p className="px-2 pt-1.5 text-ink-faint text-xs">{title}</p>
      <ol className="-mx-2">{children}</ol>
    </>
  );
}
