import type { Metadata } from "next";
import { notFound } from "next/navigation";
import { Prefetched, seed } from "@/app/_server/prefetched";
import { readSearch, type SearchParams } from "@/app/_server/search";
import { RunPage } from "@/components/engine/run/run-page";
import { orNotFound, requireCaller } from "@/lib/actions/shared/caller";
import { summaryQuery } from "@/lib/client/engine/run/queries";
import { mergeWindow, timelineQuery, windowQuery } from "@/lib/client/engine/run/timeline";
import { runUsageQuery } from "@/lib/client/engine/usage-queries";
import { shortId } from "@/lib/domain/shared/format";
import { listRuns } from "@/lib/services/engine/runs/read";
import { getTimelineOutline } from "@/lib/services/engine/timeline/outline";
import { getTimelineWindow } from "@/lib/services/engine/timeline/window";
import { getRunUsage } from "@/lib/services/engine/usage/read";

interface Props {
  params: Promise<{ id: string }>;
  searchParams: SearchParams;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: `Run ${shortId((await params).id)}` };
}

export default async function Page({ params, searchParams }: Props) {
  const { id } = await params;
  const caller = await requireCaller();
  const page = await orNotFound(listRuns(caller, { ids: id }));
  const run = page.items.find((each) => each.id === id.toLowerCase()) ?? notFound();
  const { outline } = await orNotFound(getTimelineOutline(caller, { runId: run.id }));
  const seeds = [seed(summaryQuery(run.id), page), ...(outline ? [seed(timelineQuery(run.id), outline)] : [])];
  seeds.push(seed(runUsageQuery(run.id), await orNotFound(getRunUsage(caller, { runId: run.id }))));
  // A long run opens as a summary. That is small, so it comes with the page and saves the browser a request.
  if (outline?.isLong && !(await readSearch(searchParams)).has("zoom")) {
    const summary = await getTimelineWindow(caller, { runId: run.id });
    seeds.push(seed(windowQuery(run.id, {}), mergeWindow(undefined, {}, summary)));
  }
  return (
    <Prefetched seeds={seeds}>
      <RunPage key={run.id} runId={run.id} />
    </Prefetched>
  );
}
