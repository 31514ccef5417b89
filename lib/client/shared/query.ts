import { keepPreviousData, QueryCache, QueryClient, queryOptions } from "@tanstack/react-query";
import { ApiError, callApi, type Params, withParams } from "./api";

interface Refreshing {
  /** The answer never changes, so it is fetched once. */
  immutable?: boolean;
  /** For a costly answer: the least time between two fetches. */
  everyMs?: number;
}

declare module "@tanstack/react-query" {
  interface Register {
    queryMeta: Refreshing & Record<string, unknown>;
  }
}

/** A GET under /api/v1. While a component uses it, it is fetched again whenever the server reports a change. */
export function apiQuery<Answer>(path: string, params?: Params, refreshing: Refreshing = {}) {
  const url = withParams(path, params);
  return queryOptions({
    queryKey: [url],
    queryFn: () => callApi<Answer>({ path: url }),
    meta: { ...refreshing },
    ...(refreshing.immutable && { staleTime: Number.POSITIVE_INFINITY, gcTime: 60_000 }),
  });
}

/** Spread beside a query whose parameters change, to keep its last answer on screen while the next one loads. */
export const keepingLastAnswer = { placeholderData: keepPreviousData };

export function createQueryClient(): QueryClient {
  return new QueryClient({
    queryCache: new QueryCache({
      onError(error) {
        if (error instanceof ApiError && error.code === "unauthenticated") {
          location.assign(withParams("/sign-in", { next: location.pathname + location.search }));
        }
      },
    }),
    defaultOptions: {
      queries: {
        // The stream decides when to fetch, and the next tick is the retry.
        retry: false,
        refetchOnWindowFocus: false,
        refetchOnReconnect: false,
        networkMode: "always",
        // An answer that has left the screen is no longer refreshed, and must not come back later as if it were.
        ...(typeof window !== "undefined" && { gcTime: 3000 }),
      },
    },
  });
}
