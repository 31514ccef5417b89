import type { Metadata } from "next";
import { Prefetched, seed } from "@/app/_server/prefetched";
import { UsagePage } from "@/components/engine/usage/usage-page";
import { requireCaller } from "@/lib/actions/shared/caller";
import { pricesQuery, usageQuery } from "@/lib/client/engine/usage-queries";
import { listPrices } from "@/lib/services/engine/rules/prices";
import { getUsage } from "@/lib/services/engine/usage/read";

export const metadata: Metadata = { title: "Usage" };

export default async function Usage() {
  const caller = await requireCaller();
  const seedBy = async (by: "agent" | "tool") => seed(usageQuery({ by }), await getUsage(caller, { by }));
  const [byAgent, byTool, prices] = await Promise.all([seedBy("agent"), seedBy("tool"), listPrices(caller)]);
  return (
    <Prefetched seeds={[byAgent, byTool, seed(pricesQuery, prices)]}>
      <UsagePage />
    </Prefetched>
  );
}
