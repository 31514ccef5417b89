import type { Command } from "@/lib/client/command";
import type { Hold, Scope } from "@/sdk/src/protocol";

export const placeHold: Command<{ scope: Scope }, Hold> = {
  request: (body) => ({ path: "/holds", body }),
};

export const resumeRuns: Command<{ runIds: string[]; holdIds: string[] }, { released: number }> = {
  request: (body) => ({ path: "/runs/resume", body }),
};

export const killRuns: Command<{ runIds: string[]; reason: string }, { killed: number }> = {
  request: (body) => ({ path: "/runs/kill", body }),
};
