"use client";

import { useQuery } from "@tanstack/react-query";
import { MessageBox } from "@/components/engine/run/repairs/send-message";
import { SkipMessageButton } from "@/components/engine/run/repairs/skip-message";
import { ValueView } from "@/components/engine/status/value-view";
import { Badge } from "@/components/shared/ui/badge";
import { Pager } from "@/components/shared/ui/pager";
import { Section } from "@/components/shared/ui/section";
import { Loaded } from "@/components/shared/ui/states";
import { Time } from "@/components/shared/ui/time";
import { messagesQuery } from "@/lib/client/engine/run/queries";
import { revisionOf } from "@/lib/client/engine/run/timeline";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import type { TimelineOutline } from "@/lib/contract/engine/timeline";
import { isOverForGood, waysOfRun } from "@/lib/domain/engine/ways/run-ways";
import { isOffered } from "@/lib/domain/engine/ways/way";
import type { RunSummary } from "@/sdk/src/protocol";

export function InboxSection({ run, timeline }: { run: RunSummary; timeline: TimelineOutline }) {
  const hasMessages = timeline.has.messages;
  const canSend = isOffered(waysOfRun(run).sendMessage);
  if (!canSend && !hasMessages) return null;
  // A rewind, or a run leaving its worker, can return a message to the inbox without any message event.
  const revision = revisionOf(timeline, "message.", "run.rewound", "run.unassigned");
  return (
    <Section title="Inbox" description="Messages wait through a pause, and are received once, in order." flush>
      <div className="divide-y">
        {hasMessages && <Messages run={run} revision={revision} />}
        {canSend && (
          <div className="p-4">
            <MessageBox runId={run.id} />
          </div>
        )}
      </div>
    </Section>
  );
}

function Messages({ run, revision }: { run: RunSummary; revision: number }) {
  const [params] = useUrlParams();
  const cursor = params.get("messages") || undefined;
  return (
    <Loaded query={useQuery(messagesQuery(run.id, revision, cursor))}>
      {({ items, nextCursor }) => (
        <div>
          <ul aria-label="Messages" className="divide-y">
            {items.map(({ id, body, sentBy, sentAt, receivedAt, skippedAt }) => (
              <li key={id} className="flex flex-col gap-1 px-4 py-2.5">
                <div className="flex items-center gap-2 text-ink-faint text-xs">
                  <span className="mr-auto truncate">
                    {sentBy.name}, <Time at={sentAt} />
                  </span>
                  {receivedAt || skippedAt ? (
                    <Badge tone="neutral">{receivedAt ? "Received" : "Skipped"}</Badge>
                  ) : (
                    <Unread run={run} messageId={id} />
                  )}
                </div>
                <ValueView value={body} openDepth={1} />
              </li>
            ))}
          </ul>
          <Pager isAscending param="messages" nextCursor={nextCursor} />
        </div>
      )}
    </Loaded>
  );
}

/** A finished run waits for nothing. A failed one reads its inbox if it is retried, so a message can still be skipped. */
function Unread({ run, messageId }: { run: RunSummary; messageId: string }) {
  if (isOverForGood(run)) return <Badge tone="neutral">Never read</Badge>;
  return (
    <>
      <SkipMessageButton runId={run.id} messageId={messageId} />
      {run.status === "failed" ? <Badge tone="neutral">Unread</Badge> : <Badge tone="held">Waiting</Badge>}
    </>
  );
}
