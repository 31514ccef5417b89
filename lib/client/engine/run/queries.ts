import { keepPreviousData, type QueryKey, queryOptions } from "@tanstack/react-query";
import { callApi } from "@/lib/client/shared/api";
import { apiQuery } from "@/lib/client/shared/query";
import type { AnswerOf, InputOf, JsonOperationName } from "@/lib/contract/operations";
import { requestOf } from "@/lib/contract/request";

/**
 * For an answer that changes only with certain events. It is fetched once for each `revision`, which is the id of the
 * latest such event. A tick of the live stream causes no request, unless the last request failed.
 */
function revisedQuery<Name extends JsonOperationName>(name: Name, input: InputOf<Name>, revision: number) {
  const url = requestOf(name, input).path;
  return queryOptions({
    queryKey: [name, url, revision],
    queryFn: async ({ client, queryKey }): Promise<AnswerOf<Name>> =>
      client.getQueryData<AnswerOf<Name>>(queryKey) ?? callApi(name, input),
    placeholderData: (last, lastQuery) => (lastQuery?.queryKey[1] === url ? keepPreviousData(last) : undefined),
  });
}

const payloadOperations: JsonOperationName[] = [
  "getRun",
  "getCheckpoint",
  "getOperation",
  "getStory",
  "listMessages",
  "getStreamPage",
];

/** Whether a query's answer holds values of this run, which must leave the browser's cache when the run is erased. */
export function holdsPayloadsOf(runId: string, [name, url]: QueryKey): boolean {
  return payloadOperations.some((each) => each === name) && String(url).includes(runId);
}

/** It asks for a list of one run, because a list leaves out the run's input and result, which can be large. */
export const summaryQuery = (runId: string) => apiQuery("listRuns", { ids: runId });

export const childrenQuery = (parentId: string, cursor: string | null) =>
  apiQuery("listRuns", { parentId, cursor: cursor ?? undefined, limit: 20 }, { everyMs: 500 });

export const turnsQuery = (label: string) =>
  apiQuery("listRuns", { label, topLevel: "true", limit: 10 }, { everyMs: 1000 });

export const valuesQuery = (runId: string, revision: number) => revisedQuery("getRun", { runId }, revision);

export const storyQuery = (input: InputOf<"getStory">) => apiQuery("getStory", input, { everyMs: 1000 });

export const recoveryQuery = (runId: string) => apiQuery("getRecovery", { runId }, { everyMs: 300 });

export const effectsQuery = (runId: string, status: "held" | "unknown") =>
  apiQuery("listEffects", { runId, status, limit: 20 }, { everyMs: 300 });

/** Renewing a lease records no event, so this query cannot wait for a new revision. */
export const leasesQuery = (runId: string) => apiQuery("listLeases", { runId }, { everyMs: 500 });

export const pausesQuery = (runId: string, revision: number) =>
  revisedQuery("listPauses", { runId, limit: 10 }, revision);

export const pauseQuery = (runId: string, pauseId: string, revision: number) =>
  revisedQuery("getPause", { runId, pauseId }, revision);

export const strayWritesQuery = (runId: string, revision: number) =>
  revisedQuery("listStrayWrites", { runId, limit: 20 }, revision);

export const messagesQuery = (runId: string, revision: number, cursor?: string) =>
  revisedQuery("listMessages", { runId, cursor }, revision);

export const operationQuery = (runId: string, operationId: string, revision: number) =>
  revisedQuery("getOperation", { runId, operationId, abridged: "true" }, revision);

export const activityQuery = (runId: string, mark: string) =>
  apiQuery("getActivity", { runId, mark }, { everyMs: 300 });

export const checkpointQuery = (runId: string, number: number) =>
  revisedQuery("getCheckpoint", { runId, number, abridged: "true" }, 0);

export const checkpointsQuery = (runId: string) => apiQuery("listCheckpoints", { runId, limit: 50 }, { everyMs: 2000 });

export const rewindPreviewQuery = (runId: string, checkpoint: number) =>
  apiQuery("previewRewind", { runId, checkpoint }, { everyMs: 2000 });
