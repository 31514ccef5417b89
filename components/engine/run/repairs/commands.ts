import {
  advanceRunAction,
  rejectEffectAction,
  resolveEffectAction,
  retryRunAction,
  rewindRunAction,
  sendMessageAction,
} from "@/lib/actions/repairs";
import type { Command } from "@/lib/client/shared/command";
import type { Effect, Json, Message, Run } from "@/sdk/src/protocol";

type OfRun = { runId: string };
type OfEffect = OfRun & { effectId: string };

export const retryRun: Command<OfRun, Run> = {
  action: retryRunAction,
  request: ({ runId }) => ({ path: `/runs/${runId}/retry`, body: {} }),
};

export const advanceRun: Command<OfRun, Run> = {
  action: advanceRunAction,
  request: ({ runId }) => ({ path: `/runs/${runId}/advance`, body: {} }),
};

export const rewindRun: Command<OfRun & { checkpoint: number; acceptRepeats: boolean; reason?: string }, Run> = {
  action: rewindRunAction,
  request: ({ runId, ...body }) => ({ path: `/runs/${runId}/rewind`, body }),
};

export const resolveEffect: Command<OfEffect & { happened: boolean; attempts: number; result?: Json }, Effect> = {
  action: resolveEffectAction,
  request: ({ runId, effectId, ...body }) => ({ path: `/runs/${runId}/effects/${effectId}/resolve`, body }),
};

export const rejectEffect: Command<OfEffect & { reason: string }, Effect> = {
  action: rejectEffectAction,
  request: ({ runId, effectId, ...body }) => ({ path: `/runs/${runId}/effects/${effectId}/reject`, body }),
};

export const sendMessage: Command<OfRun & { body: Json }, Message> = {
  action: sendMessageAction,
  request: ({ runId, ...body }) => ({ path: `/runs/${runId}/messages`, body }),
};

export const skipMessage: Command<OfRun & { messageId: string; reason: string }, Message> = {
  request: ({ runId, messageId, ...body }) => ({ path: `/runs/${runId}/messages/${messageId}/skip`, body }),
};

export const eraseRun: Command<OfRun & { reason: string; withDescendants: boolean }, Run> = {
  request: ({ runId, ...body }) => ({ path: `/runs/${runId}/erase`, body }),
};
