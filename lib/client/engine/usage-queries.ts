import { apiQuery } from "@/lib/client/shared/query";
import type { InputOf } from "@/lib/contract/operations";

/** The server adds up new events every two seconds. */
const summed = { everyMs: 2000 };

export const usageQuery = (input: InputOf<"getUsage">) => apiQuery("getUsage", input, summed);

export const toolsOfAgent = (agent: string) => ({ by: "tool", agent, limit: 10 }) as const;

export const agentUsageQuery = (agent: string) => usageQuery(toolsOfAgent(agent));

export const runUsageQuery = (runId: string) => apiQuery("getRunUsage", { runId }, summed);

export const pricesQuery = apiQuery("listPrices", {}, { everyMs: 500 });

export const toolNamesQuery = (agent?: string) => apiQuery("listToolNames", { agent }, summed);
