import type { TokenRow } from "@/lib/client/access/queries";
import type { Command } from "@/lib/client/shared/command";
import type { Role } from "@/lib/domain/shared/actors";

/** By one door only: a token is shown once, so of two answers one would be a refusal. */
export const createToken: Command<{ name: string; role: Role; agents?: string[] }, TokenRow & { token: string }> = {
  request: (body) => ({ path: "/tokens", body }),
};

export const revokeToken: Command<{ id: string; reason: string }, TokenRow> = {
  request: ({ id, ...body }) => ({ path: `/tokens/${id}/revoke`, body }),
};
