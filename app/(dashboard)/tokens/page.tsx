import { AdminsOnly } from "@/app/_server/admins-only";
import { requireCaller } from "@/app/_server/caller";
import { Prefetched, seedIfValid } from "@/app/_server/prefetched";
import { readSearch, type SearchParams } from "@/app/_server/search";
import { Tokens } from "@/components/tokens/tokens";
import { tokensQuery } from "@/lib/client/queries";
import { may } from "@/lib/domain/access";
import { listTokens } from "@/lib/services/tokens/list";

export const metadata = { title: "Tokens" };

export default async function TokensPage({ searchParams }: { searchParams: SearchParams }) {
  const caller = await requireCaller();
  const cursor = (await readSearch(searchParams)).get("cursor") || undefined;
  if (!may(caller.actor.role, "administer")) return <AdminsOnly title="Tokens" />;
  return (
    <Prefetched seeds={await seedIfValid(tokensQuery(cursor), listTokens(caller, { cursor }))}>
      <Tokens />
    </Prefetched>
  );
}
