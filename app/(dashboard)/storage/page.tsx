import type { Metadata } from "next";
import { Prefetched, seed } from "@/app/_server/prefetched";
import { StoragePage } from "@/components/upkeep/storage-page";
import { requireCaller } from "@/lib/actions/shared/caller";
import { storageQuery } from "@/lib/client/upkeep/queries";
import { getStorage } from "@/lib/services/upkeep/storage/get";

export const metadata: Metadata = { title: "Storage" };

export default async function Storage() {
  return (
    <Prefetched seeds={[seed(storageQuery, await getStorage(await requireCaller()))]}>
      <StoragePage />
    </Prefetched>
  );
}
