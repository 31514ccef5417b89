import type { Metadata } from "next";
import { notFound } from "next/navigation";
import { Prefetched, seed } from "@/app/_server/prefetched";
import { RunPage } from "@/components/engine/run/run-page";
import { orNotFound, requireCaller } from "@/lib/actions/shared/caller";
import { summaryQuery } from "@/lib/client/engine/run/queries";
import { timelineQuery } from "@/lib/client/engine/run/timeline";
import { shortId } from "@/lib/domain/shared/format";
import { listRuns } from "@/lib/services/engine/runs/read";
import { getTimelineOutline } from "@/lib/services/engine/timeline/outline";

interface Props {
  params: Promise<{ id: string }>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: `Run ${shortId((await params).id)}` };
}

export default async function Page({ params }: Props) {
  const { id } = await params;
  const caller = await requireCaller();
  const page = await orNotFound(listRuns(caller, { ids: id }));
  const run = page.items.find((each) => each.id === id.toLowerCase()) ?? notFound();
  const { outline } = await orNotFound(getTimelineOutline(caller, { runId: run.id }));
  return (
    <Prefetched seeds={[seed(summaryQuery(run.id), page), ...(outline ? [seed(timelineQuery(run.id), outline)] : [])]}>
      <RunPage key={run.id} runId={run.id} />
    </Prefetched>
  );
}
