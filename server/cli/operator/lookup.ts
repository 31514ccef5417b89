import type { AgentView } from "@/lib/contract/engine/fleet";
import type { AnswerOf, InputOf } from "@/lib/contract/operations";
import { spellLabel } from "@/lib/domain/shared/labels";
import { spellingOf } from "@/lib/domain/shared/spelling";
import type { Effect, Hold, Labels, RunSummary } from "@/sdk/src/protocol";
import { PausepointError } from "@/sdk/src/support/errors";
import type { Api } from "@/server/shared/api-client";
import { commandIn, usageError } from "./command";

type ListName = "listRuns" | "listHolds" | "listEffects";
type ItemsOf<Name extends ListName> = AnswerOf<Name>["items"][number][];

export type RunQuery = InputOf<"listRuns">;

export async function* pagesOf<Name extends ListName>(
  api: Api,
  name: Name,
  input: InputOf<Name>,
): AsyncGenerator<ItemsOf<Name>> {
  let cursor: string | undefined;
  do {
    const page = await api.call(name, { ...input, cursor });
    yield page.items;
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
}

async function everyItem<Name extends ListName>(api: Api, name: Name, input: InputOf<Name>): Promise<ItemsOf<Name>> {
  const items: ItemsOf<Name> = [];
  for await (const page of pagesOf(api, name, input)) items.push(...page);
  return items;
}

/** More ids than this would make the URL too long. */
const IDS_PER_REQUEST = 100;

export async function everyRun(api: Api, { ids, ...query }: RunQuery): Promise<RunSummary[]> {
  if (!Array.isArray(ids)) return everyItem(api, "listRuns", { ...query, limit: 1000 });
  const runs: RunSummary[] = [];
  for (let at = 0; at < ids.length; at += IDS_PER_REQUEST) {
    const some = ids.slice(at, at + IDS_PER_REQUEST).join(",");
    runs.push(...(await everyItem(api, "listRuns", { ...query, ids: some, limit: IDS_PER_REQUEST })));
  }
  return runs;
}

export function unknownEffectsOf(api: Api, runId: string): Promise<Effect[]> {
  return everyItem(api, "listEffects", { runId, status: "unknown" });
}

export function heldEffectsOf(api: Api, runId: string): Promise<Effect[]> {
  return everyItem(api, "listEffects", { runId, status: "held" });
}

export function standingHolds(api: Api): Promise<Hold[]> {
  return everyItem(api, "listHolds", { standing: "true", limit: 200 });
}

const UUID_LENGTH = 36;

async function resolveId(
  api: Api,
  noun: "run" | "hold",
  given: string,
  search: AsyncIterable<{ id: string }[]>,
): Promise<string> {
  const prefix = given.trim().toLowerCase();
  if (!/^[0-9a-f]{8}[0-9a-f-]{0,28}$/.test(prefix)) {
    const hint = noun === "run" ? " For an agent's runs, use --agent." : "";
    throw usageError(`"${given}" is not a ${noun}'s id. Give the id, or at least its first 8 characters.${hint}`);
  }
  if (prefix.length === UUID_LENGTH) return prefix;
  for await (const page of search) {
    const [match, other] = page.filter(({ id }) => id.startsWith(prefix));
    if (other) throw usageError(`"${given}" begins both ${match?.id} and ${other.id}. Give more of the id.`);
    if (match) return match.id;
  }
  const lister =
    noun === "run"
      ? `\`${commandIn(api, "runs")}\` lists runs`
      : `\`${commandIn(api, "status")}\` lists the holds that stand`;
  throw new PausepointError("not_found", `No ${noun}'s id begins with "${given}". ${lister}.`);
}

export function resolveRunId(api: Api, given: string): Promise<string> {
  return resolveId(api, "run", given, pagesOf(api, "listRuns", { q: given.trim(), limit: 1000 }));
}

export async function resolveRunIds(api: Api, given: string[]): Promise<string[]> {
  const ids = new Set<string>();
  for (const one of given) ids.add(await resolveRunId(api, one));
  return [...ids];
}

export function resolveHoldId(api: Api, given: string): Promise<string> {
  return resolveId(api, "hold", given, pagesOf(api, "listHolds", { limit: 50 }));
}

export async function listAgents(api: Api): Promise<AgentView[]> {
  return (await api.call("listAgents", {})).items;
}

/** The agent's name in the letter case that its workers use, or else as it was typed. */
export async function spellAgent(api: Api, typed: string): Promise<string> {
  const names = (await listAgents(api)).map(({ name }) => name);
  return spellingOf(typed, names) ?? typed;
}

/** The server accepts a hold on any name. With a misspelt one, nothing would be paused and the real agent would run on. */
export async function requireAgent(api: Api, typed: string): Promise<string> {
  const names = (await listAgents(api)).map(({ name }) => name);
  return agentAmong(typed, names);
}

/** Undefined if the server does not say. That must not keep a pause from being sent. */
export function recentEffects(api: Api): Promise<string[] | undefined> {
  return api.call("listEffectNames", {}).then(
    ({ items }) => items,
    () => undefined,
  );
}

/** The effect's name in the letter case that runs use, or else as it was typed. */
export async function spellEffect(api: Api, typed: string): Promise<string> {
  return spellingOf(typed, (await recentEffects(api)) ?? []) ?? typed;
}

/** The labels in the letter case that runs have them in. A failed search must not keep a pause from being sent. */
export async function spellLabels(api: Api, typed: Labels): Promise<Labels> {
  const labels: [string, string][] = [];
  for (const [name, value] of Object.entries(typed)) {
    const stored = await spellLabel({ name, value }, (filters) => api.call("listRuns", filters)).catch(() => ({
      name,
      value,
    }));
    labels.push([stored.name, stored.value]);
  }
  const spelt = Object.fromEntries(labels);
  // Two names that differ only by letter case must not become one, which would widen a hold.
  return Object.keys(spelt).length === labels.length ? spelt : typed;
}

export function agentAmong(typed: string, known: string[]): string {
  const name = spellingOf(typed, known);
  if (name) return name;
  const others = known.length > 0 ? `The agents are: ${known.join(", ")}.` : "No agent has connected yet.";
  throw new PausepointError("not_found", `There is no agent named "${typed}". ${others}`);
}
