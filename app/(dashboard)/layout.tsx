import type { ReactNode } from "react";
import { requireCaller } from "@/app/_server/caller";
import { Prefetched, seed } from "@/app/_server/prefetched";
import { Shell } from "@/components/shell/shell";
import { LiveProvider } from "@/lib/client/live/provider";
import { overviewQuery } from "@/lib/client/queries";
import { ViewerProvider } from "@/lib/client/viewer";
import { getOverview } from "@/lib/services/dashboard/overview";
import { getRuntime } from "@/lib/services/runtime";

export default async function DashboardLayout({ children }: { children: ReactNode }) {
  const caller = await requireCaller();
  const overview = await getOverview(caller);
  return (
    <ViewerProvider viewer={caller.actor}>
      <LiveProvider serverNow={overview.now}>
        <Prefetched seeds={[seed(overviewQuery, overview)]}>
          <Shell demo={getRuntime().demo}>{children}</Shell>
        </Prefetched>
      </LiveProvider>
    </ViewerProvider>
  );
}
