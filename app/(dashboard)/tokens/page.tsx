import { AdminsOnly } from "@/app/_server/admins-only";
import { Prefetched, seedIfValid } from "@/app/_server/prefetched";
import { readSearch, type SearchParams } from "@/app/_server/search";
import { Tokens } from "@/components/access/tokens/tokens";
import { requireCaller } from "@/lib/actions/shared/caller";
import { tokensQuery } from "@/lib/client/access/queries";
import { may } from "@/lib/domain/shared/actors";
import { listTokens } from "@/lib/services/access/tokens/read";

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
