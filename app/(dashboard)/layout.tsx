import type { ReactNode } from "react";
import { Prefetched, seed } from "@/app/_server/prefetched";
import { Shell } from "@/components/shell/shell";
import { requireCaller } from "@/lib/actions/shared/caller";
import { overviewQuery } from "@/lib/client/engine/queries";
import { LiveProvider } from "@/lib/client/shared/live/provider";
import { ViewerProvider } from "@/lib/client/shared/viewer";
import { getOverview } from "@/lib/services/engine/dashboard/overview";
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
