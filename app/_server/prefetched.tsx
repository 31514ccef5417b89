import { type DataTag, dehydrate, QueryClient, type QueryKey } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Seeds } from "@/lib/client/shared/live/seeds";
import { isServiceError } from "@/lib/services/shared/errors";

interface Seed {
  queryKey: QueryKey;
  answer: unknown;
}

/** Pairs a query with what its service answered. */
export function seed<Answer>(query: { queryKey: DataTag<QueryKey, Answer, Error> }, answer: NoInfer<Answer>): Seed {
  return { queryKey: query.queryKey, answer };
}

/**
 * Fills the queries inside it with answers read on the server, so that the first HTML is complete. The browser then
 * keeps them up to date.
 */
export function Prefetched({ seeds, children }: { seeds: Seed[]; children: ReactNode }) {
  const client = new QueryClient();
  for (const { queryKey, answer } of seeds) client.setQueryData(queryKey, answer);
  return (
    <Seeds state={dehydrate(client)} readAt={Date.now()}>
      {children}
    </Seeds>
  );
}

/**
 * Like `seed`, for a query whose filters come from the address. Invalid filters give no seed and do not fail the page:
 * the browser then makes the query itself, and shows the refusal beside the filters.
 */
export async function seedIfValid<Answer>(
  query: { queryKey: DataTag<QueryKey, Answer, Error> },
  answer: Promise<NoInfer<Answer>>,
): Promise<Seed[]> {
  try {
    return [seed(query, await answer)];
  } catch (error) {
    if (isServiceError(error) && error.code === "invalid_input") return [];
    throw error;
  }
}
