"use client";

import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { useLayoutEffect, useMemo, useRef } from "react";
import { ValueView } from "@/components/engine/status/value-view";
import { Section } from "@/components/shared/ui/section";
import { type LatestStream, streamQuery } from "@/lib/client/engine/run/stream";
import { useDenial } from "@/lib/client/shared/viewer";
import { type Passage, passagesOf } from "@/lib/domain/engine/values/passages";
import { shortId } from "@/lib/domain/shared/format";
import type { RunSummary } from "@/sdk/src/protocol";

/** A reader who is this close to the end is still following it. */
const NEAR_END_PX = 24;

export function StreamSection({ run }: { run: RunSummary }) {
  const mayRead = !useDenial("readPayloads") && !run.erasedAt;
  const { data } = useQuery({ ...streamQuery(run.id), enabled: mayRead });
  if (!mayRead || !data) return null;
  return (
    <Section
      title="Stream"
      description="What the run's caller sees. The words of an aborted call are taken back."
      flush
    >
      <Passages run={run} stream={data} />
    </Section>
  );
}

function Passages({ run, stream: { view, isCut } }: { run: RunSummary; stream: LatestStream }) {
  const passages = useMemo(() => passagesOf(view.chunks), [view]);
  const box = useRef<HTMLDivElement>(null);
  const isFollowing = useRef(true);
  useLayoutEffect(() => {
    if (isFollowing.current && passages.length > 0) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [passages]);
  return (
    <div
      ref={box}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
      tabIndex={0}
      // Its height is fixed while it grows, so that nothing below it moves under the pointer.
      className={clsx(
        "flex flex-col gap-2 overflow-y-auto p-4 -outline-offset-2",
        run.finishedAt ? "max-h-64" : "h-40",
      )}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        isFollowing.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
      }}
    >
      {isCut && (
        <p className="text-ink-faint text-xs">
          This is the end of a long stream. <code>pausepoint follow {shortId(run.id)}</code> prints all of it.
        </p>
      )}
      {passages.length === 0 && (
        <p className="text-ink-faint">The caller sees nothing{run.finishedAt ? "" : " at the moment"}.</p>
      )}
      {passages.map((passage) => (
        <PassageView key={passage.offset} passage={passage} />
      ))}
    </div>
  );
}

function PassageView({ passage }: { passage: Passage }) {
  const label = passage.kind === "value" ? passage.label : passage.kind === "reasoning" && "Reasoning";
  return (
    <div className="min-w-0">
      {label && <p className="wrap-anywhere text-ink-faint text-xs">{label}</p>}
      {passage.kind === "value" ? (
        <ValueView value={passage.value} openDepth={1} />
      ) : (
        <p className={clsx("wrap-anywhere whitespace-pre-wrap", label && "text-ink-soft")}>{passage.text}</p>
      )}
    </div>
  );
}
