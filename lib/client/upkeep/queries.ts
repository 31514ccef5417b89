import { apiQuery } from "@/lib/client/shared/query";

/** A measurement records no event, so the live stream does not announce it. */
export const storageQuery = { ...apiQuery("getStorage", {}, { everyMs: 1000 }), refetchInterval: 15_000 };
