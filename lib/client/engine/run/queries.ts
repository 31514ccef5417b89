import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { callApi, type Params, withParams } from "@/lib/client/shared/api";
import { apiQuery } from "@/lib/client/shared/query";
import type {
  CheckpointDetail,
  CheckpointView,
  LeaseView,
  OperationDetail,
  PauseDetail,
  Recovery,
  StrayWriteView,
} from "@/lib/domain/engine/views/run-parts";
import type { Effect, Message, Page, Run, RunSummary } from "@/sdk/src/protocol";

/**
 * For an answer that changes only with certain events: it is fetched once for each `revision`, the id of the latest
 * of them. A tick costs no request, but does try again after a failure.
 */
function revisedQuery<Answer>(path: string, revision: number, params?: Params) {
  const url = withParams(path, params);
  return queryOptions({
    queryKey: [url, revision],
    queryFn: ({ client, queryKey }) => client.getQueryData<Answer>(queryKey) ?? callApi<Answer>({ path: url }),
    placeholderData: (last, lastQuery) => (lastQuery?.queryKey[0] === url ? keepPreviousData(last) : undefined),
  });
}

/** Through the list, which carries no input or result. */
export const summaryQuery = (runId: string) => apiQuery<Page<RunSummary>>("/runs", { ids: runId });

export const childrenQuery = (parentId: string, cursor: string | null) =>
  apiQuery<Page<RunSummary>>("/runs", { parentId, cursor, limit: 20 }, { everyMs: 500 });

export const valuesQuery = (runId: string, revision: number) => revisedQuery<Run>(`/runs/${runId}`, revision);

export const recoveryQuery = (runId: string) => apiQuery<Recovery>(`/runs/${runId}/recovery`, {}, { everyMs: 1000 });

export const effectsQuery = (runId: string, status: "held" | "unknown") =>
  apiQuery<Page<Effect>>(`/runs/${runId}/effects`, { status, limit: 20 }, { everyMs: 300 });

/** Renewals are not events, so this one is polled. */
export const leasesQuery = (runId: string) => apiQuery<Page<LeaseView>>(`/runs/${runId}/leases`, {}, { everyMs: 500 });

export const pausesQuery = (runId: string, revision: number) =>
  revisedQuery<Page<PauseDetail>>(`/runs/${runId}/pauses`, revision, { limit: 10 });

export const pauseQuery = (runId: string, pauseId: string, revision: number) =>
  revisedQuery<PauseDetail>(`/runs/${runId}/pauses/${pauseId}`, revision);

export const strayWritesQuery = (runId: string, revision: number) =>
  revisedQuery<Page<StrayWriteView>>(`/runs/${runId}/stray-writes`, revision, { limit: 20 });

export const messagesQuery = (runId: string, revision: number, cursor?: string) =>
  revisedQuery<Page<Message>>(`/runs/${runId}/messages`, revision, { cursor });

export const operationQuery = (runId: string, operationId: string, revision: number) =>
  revisedQuery<OperationDetail>(`/runs/${runId}/operations/${operationId}`, revision, { abridged: true });

export const checkpointQuery = (runId: string, number: number) =>
  revisedQuery<CheckpointDetail>(`/runs/${runId}/checkpoints/${number}`, 0, { abridged: true });

export const checkpointsQuery = (runId: string) =>
  apiQuery<Page<CheckpointView>>(`/runs/${runId}/checkpoints`, { limit: 50 }, { everyMs: 2000 });

export const rewindPreviewQuery = (runId: string, checkpoint: number) =>
  apiQuery<{ effects: Effect[]; total: number }>(`/runs/${runId}/rewind`, { checkpoint }, { everyMs: 2000 });
