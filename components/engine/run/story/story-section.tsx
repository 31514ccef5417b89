"use client";

import { useQuery } from "@tanstack/react-query";
import { ArrowLeft } from "lucide-react";
import { useLayoutEffect, useRef, useState } from "react";
import { TrimNote } from "@/components/engine/run/timeline/trim-note";
import { Button } from "@/components/shared/ui/button";
import { Section } from "@/components/shared/ui/section";
import { Loaded } from "@/components/shared/ui/states";
import { storyQuery } from "@/lib/client/engine/run/queries";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import type { Story, StoryFold } from "@/lib/contract/engine/story";
import { withheldWords } from "@/lib/domain/engine/story/words";
import { EntryRow, keyOf } from "./entry-row";

/** A reader who is this close to the end is still following it. */
const NEAR_END_PX = 24;

function eventIdIn(text: string | null | undefined): number | undefined {
  return /^\d{1,15}$/.test(text ?? "") ? Number(text) : undefined;
}

export function StorySection({ runId }: { runId: string }) {
  const [params, setParams] = useUrlParams();
  const cursor = eventIdIn(params.get("story"));
  const [from, last] = (params.get("fold") ?? "").split("-").map(eventIdIn);
  const isInFold = from !== undefined && last !== undefined;
  const query = useQuery(
    storyQuery(isInFold ? { runId, from, cursor: cursor ?? last, unfolded: "true" } : { runId, cursor }),
  );
  const { withheld, nextCursor } = query.data ?? {};
  const go = (changes: Record<string, string | null>) => setParams(changes, "push");
  return (
    <Section
      title="Story"
      description={[isInFold && "Each repeat of one loop.", withheld && withheldWords[withheld]]
        .filter(Boolean)
        .join(" ")}
      actions={
        <>
          {isInFold && (
            <Button size="sm" icon={<ArrowLeft />} onClick={() => go({ fold: null, story: null })}>
              Whole story
            </Button>
          )}
          {cursor !== undefined && (
            <Button size="sm" onClick={() => go({ story: null })}>
              Latest part
            </Button>
          )}
          {nextCursor && (
            <Button size="sm" onClick={() => go({ story: nextCursor })}>
              Earlier part
            </Button>
          )}
        </>
      }
      flush
    >
      {/* Its height is fixed, so that nothing below it moves as it loads and grows. */}
      <div className="relative h-96">
        <Loaded query={query}>
          {(story) => (
            <Entries
              key={`${from} ${cursor}`}
              story={story}
              onOpen={({ firstEventId, lastEventId }) => go({ fold: `${firstEventId}-${lastEventId}`, story: null })}
            />
          )}
        </Loaded>
      </div>
    </Section>
  );
}

/** It follows the run's end. No row comes or goes while the reader has scrolled back. */
function Entries({ story, onOpen }: { story: Story; onOpen(fold: StoryFold): void }) {
  const box = useRef<HTMLDivElement>(null);
  const [kept, setKept] = useState<Story | null>(null);
  const { items, attached, trimmed, nextCursor } = kept && kept.withheld === story.withheld ? kept : story;
  const isBehind = kept !== null && kept !== story;
  useLayoutEffect(() => {
    if (kept === null && story.items.length > 0) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [kept, story]);
  return (
    <>
      <div
        ref={box}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
        tabIndex={0}
        className="relative h-full overflow-y-auto -outline-offset-2"
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) =>
          setKept(scrollHeight - scrollTop - clientHeight < NEAR_END_PX ? null : (kept ?? story))
        }
      >
        {trimmed && !nextCursor && <TrimNote trimmed={trimmed} />}
        {items.length === 0 && <p className="p-4 text-ink-faint">Nothing happened in this part of the run.</p>}
        <ol aria-label="Entries" className="py-2">
          {items.map((entry) => (
            <EntryRow
              key={keyOf(entry)}
              entry={entry}
              attached={attached}
              onOpen={onOpen}
              onExpand={() => setKept(kept ?? story)}
            />
          ))}
        </ol>
      </div>
      {isBehind && (
        <div className="absolute right-6 bottom-2">
          <Button size="sm" onClick={() => setKept(null)}>
            Show what is new
          </Button>
        </div>
      )}
    </>
  );
}
