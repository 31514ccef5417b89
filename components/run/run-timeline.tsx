"use client";

import { useMemo, useState } from "react";
import { Timeline } from "@/components/timeline/timeline";
import { Button } from "@/components/ui/button";
import { Input } from "@/components/ui/field";
import { Form } from "@/components/ui/form";
import { toast } from "@/components/ui/toast";
import { useIsStale, useNow } from "@/lib/client/live/provider";
import type { History } from "@/lib/client/run/history";
import { busyIntervals } from "@/lib/domain/history/busy";
import type { RunSummary } from "@/sdk/src/protocol";
import { callInFlight, lanesOf } from "./marks";
import { useSelection } from "./use-selection";

/** Past this many entries, a second moves the marks by too little to be worth drawing more often. */
const LONG_HISTORY = 3000;

/** What `value` was when `beat` last changed. With no beat, it is the value itself. */
function useOnBeat<Value>(value: Value, beat: number | null): Value {
  const [kept, keep] = useState({ value, beat });
  if (beat !== kept.beat) keep({ value, beat });
  return beat === null || beat !== kept.beat ? value : kept.value;
}

export function RunTimeline({ run, history }: { run: RunSummary; history: History }) {
  const { selectedId, select } = useSelection();
  const isStale = useIsStale();
  const isLive = run.finishedAt === null && !isStale;
  const isLong = history.entries.length > LONG_HISTORY;
  const everyMs = isLong ? 1000 : 200;
  const now = Math.floor(useNow(isLive ? everyMs : null) / everyMs) * everyMs;
  const [entries, inFlight] = useOnBeat([history.entries, run.inFlight] as const, isLive && isLong ? now : null);

  const calls = useMemo(() => inFlight.filter(({ kind }) => kind === "call").map(callInFlight), [inFlight]);
  const lanes = useMemo(() => lanesOf(entries, calls), [entries, calls]);
  const busy = useMemo(
    () => [...busyIntervals(entries), ...calls.map(({ start }) => ({ start, end: Number.POSITIVE_INFINITY }))],
    [entries, calls],
  );
  const start = Date.parse(run.createdAt);
  const lastKnown = useMemo(
    () => entries.reduce((last, entry) => Math.max(last, entry.end ?? entry.start), start),
    [entries, start],
  );

  function goToStep(step: number) {
    const entry = history.entries.findLast(({ subject }) => subject.type === "step" && subject.step === step);
    if (entry) select(entry.id);
    else toast(`This run has no step ${step}.`);
  }

  /** A call in flight has no entry yet: its step stands in for it. */
  const selectMark = (id: string) => (calls.some((call) => call.id === id) ? goToStep(run.step) : select(id));

  return (
    <Timeline
      lanes={lanes}
      busy={busy}
      extent={{ start, end: isLive ? Math.max(now, lastKnown) : lastKnown }}
      selectedId={selectedId}
      onSelect={selectMark}
      heading={
        <div className="flex flex-1 basis-56 items-center justify-between">
          <h2 className="font-medium">Timeline</h2>
          <Form className="flex items-center gap-1" onSubmit={(field) => goToStep(Number(field("step")))}>
            <Input
              name="step"
              type="number"
              min={0}
              required
              aria-label="Step number"
              placeholder="Step"
              className="h-7! w-20 text-xs"
            />
            <Button type="submit" variant="ghost" size="sm">
              Go
            </Button>
          </Form>
        </div>
      }
    />
  );
}
