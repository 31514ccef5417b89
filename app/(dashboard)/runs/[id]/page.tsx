import type { Metadata } from "next";
import { notFound } from "next/navigation";
import { orNotFound, requireCaller } from "@/app/_server/caller";
import { Prefetched, seed } from "@/app/_server/prefetched";
import { RunPage } from "@/components/run/run-page";
import { shortId } from "@/lib/client/format";
import { summaryQuery } from "@/lib/client/run/queries";
import { listRuns } from "@/lib/services/runs/list";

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
