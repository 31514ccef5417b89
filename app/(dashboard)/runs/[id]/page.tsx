import type { Metadata } from "next";
import { notFound } from "next/navigation";
import { Prefetched, seed } from "@/app/_server/prefetched";
import { RunPage } from "@/components/engine/run/run-page";
import { orNotFound, requireCaller } from "@/lib/actions/shared/caller";
import { summaryQuery } from "@/lib/client/engine/run/queries";
import { shortId } from "@/lib/domain/shared/format";
import { listRuns } from "@/lib/services/engine/runs/read";

interface Props {
  params: Promise<{ id: string }>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: `Run ${shortId((await params).id)}` };
}

export default async function Page({ params }: Props) {
  const { id } = await params;
  const page = await orNotFound(listRuns(await requireCaller(), { ids: id }));
  const run = page.items.find((each) => each.id === id.toLowerCase()) ?? notFound();
  return (
    <Prefetched seeds={[seed(summaryQuery(run.id), page)]}>
      <RunPage key={run.id} runId={run.id} />
    </Prefetched>
  );
}
