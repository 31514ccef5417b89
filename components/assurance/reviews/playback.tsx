"use client";

import { useMemo, useState } from "react";
import { Timeline } from "@/components/shared/timeline/timeline";
import { Button } from "@/components/shared/ui/button";
import { Card } from "@/components/shared/ui/section";
import type { Review } from "@/lib/contract/assurance/reviews";
import { formatCount, plural } from "@/lib/domain/shared/format";
import { RunsAtMoment, TallyAtMoment } from "./at-moment";
import { drawingOf } from "./marks";
import type { Moments } from "./moment";
import { Notes, PinNoteButton } from "./notes";
import { Scrubber } from "./scrubber";

const RUNS_AT_FIRST = 6;

/** The few runs to show at first: the slowest, the worst run of each finding, and then the next slowest. */
function firstShownLanes({ lanes, findings }: Review): Review["lanes"] {
  const cited = findings.map(({ evidence }) => evidence[0]?.runId);
  const ranked = new Set([lanes[0]?.runId, ...cited, ...lanes.map(({ runId }) => runId)]);
  const shown = [...ranked].slice(0, RUNS_AT_FIRST);
  return lanes.filter(({ runId }) => shown.includes(runId));
}

/** The timeline, and under it the hold as it stood at the scrubber's moment. */
export function Playback({ review, moments }: { review: Review; moments: Moments }) {
  const [showsAll, setShowsAll] = useState(false);
  const [selectedId, setSelectedId] = useState<string | null>(null);
  const runs = useMemo(() => (showsAll ? review.lanes : firstShownLanes(review)), [review, showsAll]);
  const drawing = useMemo(() => drawingOf(review, runs), [review, runs]);
  const { lanes, extent, busy } = drawing;
  const moment = Math.min(Math.max(moments.chosen ?? extent.end, extent.start), extent.end);
  const startOf = (id: string | null) => lanes.flatMap(({ marks }) => marks).find((mark) => mark.id === id)?.start;
  const { total } = review.figures.runs;
  return (
    <>
      <Card role="region" aria-label="Playback" className="overflow-clip">
        <div className="border-b print:hidden">
          <Timeline
            heading={<h2 className="flex-1 font-medium">Playback</h2>}
            lanes={lanes}
            extent={extent}
            busy={busy}
            playhead={moments.chosen === null ? undefined : moment}
            selectedId={startOf(selectedId) === moment ? selectedId : null}
            onSelect={(id) => {
              setSelectedId(id);
              moments.choose(startOf(id) ?? null);
            }}
          />
          <Scrubber drawing={drawing} moments={moments} moment={moment} />
        </div>
        <div className="flex break-after-avoid items-center justify-between gap-4 px-4 pt-3 pb-1">
          <TallyAtMoment report={review} moment={moment} />
          <PinNoteButton review={review} moment={moment} />
        </div>
        {runs.length > 0 && <RunsAtMoment lanes={runs} moment={moment} />}
        {total > RUNS_AT_FIRST && (
          <div className="flex min-h-10 items-center justify-between gap-2 border-t px-4 text-ink-faint text-xs">
            {formatCount(runs.length)} of {plural(total, "run")}: the slowest, and those that findings cite
            <Button size="sm" className="print:hidden" onClick={() => setShowsAll(!showsAll)}>
              {showsAll ? "Show fewer" : "Show more"}
            </Button>
          </div>
        )}
      </Card>
      <Notes review={review} moments={moments} moment={moment} />
    </>
  );
}
