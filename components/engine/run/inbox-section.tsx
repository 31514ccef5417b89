"use client";

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { SkipMessageButton } from "@/components/engine/run/repairs/skip-message";
import { ValueView } from "@/components/engine/run/shared/value-view";
import { Badge } from "@/components/shared/ui/badge";
import { Button } from "@/components/shared/ui/button";
import { Choice, Field, Textarea } from "@/components/shared/ui/field";
import { Form, FormError } from "@/components/shared/ui/form";
import { Section } from "@/components/shared/ui/section";
import { Loaded } from "@/components/shared/ui/states";
import { Time } from "@/components/shared/ui/time";
import { useCommand } from "@/components/shared/use-command";
import { sendMessageAction } from "@/lib/actions/engine";
import { messagesQuery } from "@/lib/client/engine/run/queries";
import { revisionOf, type TimelineData } from "@/lib/client/engine/run/timeline";
import { readTypedJson } from "@/lib/client/engine/run/typed-json";
import { useDenial } from "@/lib/client/shared/viewer";
import type { RunSummary } from "@/sdk/src/protocol";

export function InboxSection({ run, timeline }: { run: RunSummary; timeline: TimelineData | undefined }) {
  const hasMessages = revisionOf(timeline, "message.sent") > 0;
  if (run.finishedAt && !hasMessages) return null;
  // A rewind, or a run leaving its worker, can return a message to the inbox without any message event.
  const revision = revisionOf(timeline, "message.", "run.rewound", "run.unassigned");
  return (
    <Section title="Inbox" description="Messages wait through a pause, and are received once, in order." flush>
      <div className="divide-y">
        {hasMessages && <Messages runId={run.id} revision={revision} />}
        {!run.finishedAt && <MessageBox runId={run.id} />}
      </div>
    </Section>
  );
}

function Messages({ runId, revision, cursor }: { runId: string; revision: number; cursor?: string }) {
  const [showsMore, setShowsMore] = useState(false);
  return (
    <Loaded query={useQuery(messagesQuery(runId, revision, cursor))}>
      {({ items, nextCursor }) => (
        <>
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
                    <>
                      <SkipMessageButton runId={runId} messageId={id} />
                      <Badge tone="held">Waiting</Badge>
                    </>
                  )}
                </div>
                <ValueView value={body} openDepth={1} />
              </li>
            ))}
          </ul>
          {nextCursor && showsMore && <Messages runId={runId} revision={revision} cursor={nextCursor} />}
          {nextCursor && !showsMore && (
            <div className="px-2 py-1">
              <Button variant="ghost" size="sm" onClick={() => setShowsMore(true)}>
                Show more messages
              </Button>
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}

function MessageBox({ runId }: { runId: string }) {
  const [problem, setProblem] = useState<string | null>(null);
  const { send, pending, error } = useCommand(sendMessageAction, { inlineError: true });
  function submit(text: string, asJson: boolean) {
    const typed = asJson ? readTypedJson(text) : { value: text };
    setProblem("problem" in typed ? typed.problem : null);
    return "value" in typed ? send({ runId, body: typed.value }) : undefined;
  }
  return (
    <Form
      draft={`message ${runId}`}
      className="flex flex-col gap-2 p-4"
      onSubmit={(field) => submit(field("body"), field("json") === "on")}
    >
      <Field label="Message" error={problem}>
        <Textarea name="body" rows={2} required />
      </Field>
      <FormError error={error} />
      <div className="flex items-center justify-between">
        <Choice name="json" className="text-ink-soft">
          As JSON
        </Choice>
        <Button type="submit" pending={pending} disabledReason={useDenial("operate")}>
          Send
        </Button>
      </div>
    </Form>
  );
}
