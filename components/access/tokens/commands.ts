import type { Command } from "@/lib/client/shared/command";
import type { TokenView } from "@/lib/contract/access/tokens";
import type { Role } from "@/lib/domain/shared/actors";

/** By one door only: a token is shown once, so of two answers one would be a refusal. */
export const createToken: Command<{ name: string; role: Role; agents?: string[] }, TokenView & { token: string }> = {
  request: (body) => ({ path: "/tokens", body }),
};

export const revokeToken: Command<{ id: string; reason: string }, TokenView> = {
  request: ({ id, ...body }) => ({ path: `/tokens/${id}/revoke`, body }),
};
