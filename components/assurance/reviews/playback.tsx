"use client";

import { DrainPicture, ZoomChoice } from "@/components/engine/drain/drain-picture";
import { type Frame, scaleOf } from "@/components/engine/drain/scale";
import { Button } from "@/components/shared/ui/button";
import { Section } from "@/components/shared/ui/section";
import { useNow } from "@/lib/client/shared/live/provider";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import type { Review } from "@/lib/contract/assurance/reviews";
import { isOver, lastMomentOf } from "@/lib/domain/assurance/reviews/playback";
import { formatCount, plural } from "@/lib/domain/shared/format";
import { TallyAtEnd, TallyAtMoment, wordsAtMoment } from "./at-moment";
import type { Moments } from "./moment";
import { Notes, PinNoteButton } from "./notes";
import { drainOfReview, type PastLane, stopsOf } from "./past-drain";
import { Scrubber } from "./scrubber";

const RUNS_AT_FIRST = 6;

/** The few runs to show at first: the selected one, the slowest, the worst of each finding, and the next slowest. */
function firstShown(lanes: PastLane[], { findings }: Review, selectedId: string | null): PastLane[] {
  const cited = findings.map(({ evidence }) => evidence[0]?.runId);
  const ranked = new Set([lanes[0]?.runId, ...cited, ...lanes.map(({ runId }) => runId)]);
  const shown = [...ranked].slice(0, RUNS_AT_FIRST);
  return lanes.filter(({ runId }) => runId === selectedId || shown.includes(runId));
}

/** The picture of the hold as it stood at the scrubber's moment. On paper it is the whole hold, wherever that stands. */
export function Playback({ review, moments }: { review: Review; moments: Moments }) {
  const [params, setParams] = useUrlParams();
  const now = useNow(null);
  const drain = drainOfReview(review, now);
  const showsAll = params.get("runs") === "all";
  const lanes = showsAll ? drain.lanes : firstShown(drain.lanes, review, params.get("run"));
  const { placedAt, chosen } = moments;

  const scale = scaleOf(drain, params.get("zoom"));
  const endMs = Math.min(scale.toMs, drain.knownMs);
  const untilMs = chosen === null ? endMs : Math.min(Math.max(chosen - placedAt, scale.fromMs), endMs);
  const frame: Frame = { drain, scale, untilMs, edge: chosen === null ? undefined : "moment" };
  const isAtEnd = chosen === null && scale.zoom === "all";
  // The axis runs on a little past the last thing that happened, and a note does not belong there.
  const moment = isAtEnd && isOver(review) ? lastMomentOf(review) : placedAt + untilMs;
  const whole: Frame = { drain, scale: scaleOf(drain, null), untilMs: drain.knownMs };
  const { total } = review.figures.runs;
  const pictureOf = (shown: Frame) => ({
    frame: shown,
    lanes,
    wordsOf: (lane: PastLane) => wordsAtMoment(lane, placedAt + shown.untilMs),
  });
  return (
    <>
      <Section
        flush
        className="break-inside-avoid"
        title={
          <>
            <span className="print:hidden">Playback</span>
            <span className="hidden print:inline">How the runs stopped and resumed</span>
          </>
        }
        actions={
          <>
            <ZoomChoice scale={scale} />
            <PinNoteButton review={review} moment={moment} />
          </>
        }
      >
        <div className="print:hidden">
          <DrainPicture
            {...pictureOf(frame)}
            table={{ "aria-label": "Runs at this moment" }}
            lead={
              isAtEnd ? (
                <TallyAtEnd report={review} />
              ) : (
                <TallyAtMoment report={review} moment={moment} isDeadline={untilMs === scale.deadlineMs} />
              )
            }
            controls={<Scrubber frame={frame} moments={moments} stops={stopsOf(drain, scale, lanes)} />}
          />
        </div>
        <div className="hidden print:block">
          <DrainPicture {...pictureOf(whole)} table={{ "aria-label": "Runs" }} lead={<TallyAtEnd report={review} />} />
        </div>
        {total > RUNS_AT_FIRST && (
          <div className="flex min-h-10 items-center justify-between gap-2 border-t px-4 text-ink-faint text-xs">
            {formatCount(lanes.length)} of {plural(total, "run")}: the slowest, and those that findings cite
            <Button size="sm" className="print:hidden" onClick={() => setParams({ runs: showsAll ? null : "all" })}>
              {showsAll ? "Show fewer" : "Show more"}
            </Button>
          </div>
        )}
      </Section>
      <Notes review={review} moments={moments} moment={moment} />
    </>
  );
}
