"use client";

import { useQuery } from "@tanstack/react-query";
import { TripNotice } from "@/components/engine/controls/trip-notice";
import { Section } from "@/components/shared/ui/section";
import { resumePreviewQuery } from "@/lib/client/engine/queries";
import { tripsQuery } from "@/lib/client/engine/rule-queries";
import type { RunSummary } from "@/sdk/src/protocol";
import { TripList } from "./trip-list";

const TRIPS_SHOWN = 5;

/** The rules' holds on a run, which may have come from another run's trip, and then the rest of its own trips. */
export function RunTrips({ run: { id, holdIds } }: { run: RunSummary }) {
  const holds = useQuery({ ...resumePreviewQuery(holdIds, [id]), enabled: holdIds.length > 0 }).data?.lifting ?? [];
  const page = useQuery(tripsQuery({ runId: id, limit: TRIPS_SHOWN })).data;
  const others = page?.items.filter((trip) => !holdIds.includes(trip.id)) ?? [];
  return (
    <>
      {holds.map((hold) => (
        <TripNotice key={hold.id} hold={hold} />
      ))}
      {others.length > 0 && (
        <Section
          flush
          title="Rules that it tripped"
          description={page?.nextCursor && "Earlier trips are on the Rules page."}
        >
          <TripList trips={others} hideRun />
        </Section>
      )}
    </>
  );
}
