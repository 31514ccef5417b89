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

/** Hands the server's answers to the queries below it, so that the page arrives whole and then stays live. */
export function Prefetched({ seeds, children }: { seeds: Seed[]; children: ReactNode }) {
  const client = new QueryClient();
  for (const { queryKey, answer } of seeds) client.setQueryData(queryKey, answer);
  return (
    <Seeds state={dehydrate(client)} readAt={Date.now()}>
      {children}
    </Seeds>
  );
}

/** For a query built from the address: if that is refused, the browser asks again and shows why, beside the filters. */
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
