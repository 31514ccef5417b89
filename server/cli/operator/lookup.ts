import type { AgentView } from "@/lib/contract/engine/fleet";
import type { Api } from "@/sdk/src/client/api";
import { type Effect, type Hold, isFinished, type Page, type RunSummary, runStatuses } from "@/sdk/src/protocol";
import { PausepointError } from "@/sdk/src/support/errors";
import { mistake } from "./command";

export type Query = Record<string, string | number | string[] | undefined>;

export const unfinishedStatuses = runStatuses.filter((status) => !isFinished(status)).join(",");

export function getPage<Item>(api: Api, path: string, query: Query): Promise<Page<Item>> {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => [name, String(value)]),
  );
  return api.get(`${path}?${new URLSearchParams(pairs)}`);
}

export async function* pagesOf<Item>(api: Api, path: string, query: Query): AsyncGenerator<Item[]> {
  let cursor: string | undefined;
  do {
    const page = await getPage<Item>(api, path, { ...query, cursor });
    yield page.items;
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
}

async function everyItem<Item>(api: Api, path: string, query: Query): Promise<Item[]> {
  const items: Item[] = [];
  for await (const page of pagesOf<Item>(api, path, query)) items.push(...page);
  return items;
}

/** More would not fit in an address. */
const IDS_A_REQUEST = 100;

export async function everyRun(api: Api, { ids, ...query }: Query): Promise<RunSummary[]> {
  if (!Array.isArray(ids)) return everyItem(api, "/runs", { ...query, limit: 1000 });
  const runs: RunSummary[] = [];
  for (let at = 0; at < ids.length; at += IDS_A_REQUEST) {
    const some = ids.slice(at, at + IDS_A_REQUEST).join(",");
    runs.push(...(await everyItem<RunSummary>(api, "/runs", { ...query, ids: some, limit: IDS_A_REQUEST })));
  }
  return runs;
}

export function unknownEffectsOf(api: Api, runId: string): Promise<Effect[]> {
  return everyItem(api, `/runs/${runId}/effects`, { status: "unknown" });
}

export function standingHolds(api: Api): Promise<Hold[]> {
  return everyItem(api, "/holds", { standing: "true", limit: 200 });
}

const UUID_LENGTH = 36;

async function resolveId(
  noun: "run" | "hold",
  given: string,
  search: AsyncIterable<{ id: string }[]>,
): Promise<string> {
  const prefix = given.toLowerCase();
  if (!/^[0-9a-f]{8}[0-9a-f-]{0,28}$/.test(prefix)) {
    const hint = noun === "run" ? " For an agent's runs, use --agent." : "";
    throw mistake(`"${given}" is not a ${noun}'s id. Give the id, or at least its first 8 characters.${hint}`);
  }
  if (prefix.length === UUID_LENGTH) return prefix;
  for await (const page of search) {
    const [match, rival] = page.filter(({ id }) => id.startsWith(prefix));
    if (rival) throw mistake(`"${given}" begins both ${match?.id} and ${rival.id}. Give more of the id.`);
    if (match) return match.id;
  }
  const lister = noun === "run" ? "`pausepoint runs` lists runs" : "`pausepoint status` lists the holds that stand";
  throw new PausepointError("not_found", `No ${noun}'s id begins with "${given}". ${lister}.`);
}

export function resolveRunId(api: Api, given: string): Promise<string> {
  return resolveId("run", given, pagesOf(api, "/runs", { q: given, limit: 1000 }));
}

export async function resolveRunIds(api: Api, given: string[]): Promise<string[]> {
  const ids = new Set<string>();
  for (const one of given) ids.add(await resolveRunId(api, one));
  return [...ids];
}

export function resolveHoldId(api: Api, given: string): Promise<string> {
  return resolveId("hold", given, pagesOf(api, "/holds", { limit: 50 }));
}

export async function listAgents(api: Api): Promise<AgentView[]> {
  return (await api.get<Page<AgentView>>("/agents")).items;
}

export function noSuchAgent(name: string, known: string[]): PausepointError {
  const others = known.length > 0 ? `The agents are: ${known.join(", ")}.` : "No worker has connected yet.";
  return new PausepointError("not_found", `There is no agent named "${name}". ${others}`);
}
