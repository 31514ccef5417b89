import { abortEffectsAction, killRunsAction, resumeRunsAction, startRunAction } from "@/lib/actions/fleet";
import { amendHoldAction, placeHoldAction, releaseHoldAction } from "@/lib/actions/holds";
import type { Command } from "@/lib/client/shared/command";
import type { Hold, Labels, Run, Scope } from "@/sdk/src/protocol";

export const placeHold: Command<{ scope: Scope }, Hold> = {
  action: placeHoldAction,
  request: (body) => ({ path: "/holds", body }),
  // The earlier press may have placed a hold that has been released since. Its key would then pause nothing.
  isAlwaysNew: true,
};

export const amendHold: Command<{ holdId: string; reason?: string; endsAt?: string | null }, Hold> = {
  action: amendHoldAction,
  request: ({ holdId, ...body }) => ({ method: "PATCH", path: `/holds/${holdId}`, body }),
};

export const releaseHold: Command<{ holdId: string; runIds?: string[]; runsPerSecond?: number }, Hold> = {
  action: releaseHoldAction,
  request: ({ holdId, ...body }) => ({ path: `/holds/${holdId}/release`, body }),
};

export const resumeRuns: Command<{ runIds: string[]; holdIds: string[] }, { released: number }> = {
  action: resumeRunsAction,
  request: (body) => ({ path: "/runs/resume", body }),
};

export const killRuns: Command<{ runIds: string[]; reason: string }, { killed: number }> = {
  action: killRunsAction,
  request: (body) => ({ path: "/runs/kill", body }),
};

export const abortEffects: Command<{ runIds: string[] }, { aborted: number }> = {
  action: abortEffectsAction,
  request: (body) => ({ path: "/runs/abort-effects", body }),
};

export const startRun: Command<{ agent: string; input?: unknown; labels?: Labels }, Run> = {
  action: startRunAction,
  request: (body) => ({ path: "/runs", body }),
};
