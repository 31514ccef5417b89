import type { ReactNode } from "react";
import { requireCaller } from "@/app/_server/caller";
import { Toaster } from "@/components/ui/toast";
import { LiveProvider } from "@/lib/client/live/provider";
import { ViewerProvider } from "@/lib/client/viewer";

export default async function DashboardLayout({ children }: { children: ReactNode }) {
  const { actor } = await requireCaller();
  return (
    <ViewerProvider viewer={actor}>
      <LiveProvider serverNow={Date.now()}>
        <main>{children}</main>
        <Toaster />
      </LiveProvider>
    </ViewerProvider>
  );
}
