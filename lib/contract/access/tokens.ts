import { z } from "zod";
import { actor, pageOf, time, uuid } from "@/lib/contract/shared/answers";
import { EVERY_AGENT, roles } from "@/lib/contract/shared/codes";
import { actorName, agentName, optionalReason, pageLimit } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";

const token = z.object({
  id: uuid,
  name: z.string(),
  role: z.enum(roles),
  agents: z.array(z.string()).nullable().describe("Of a worker's token: the agents that it may work for."),
  createdAt: time,
  createdBy: actor,
  revokedAt: time.nullable(),
  revokedBy: actor.nullable(),
});
export type TokenView = z.infer<typeof token>;

const agentOrAll = z.union([z.literal(EVERY_AGENT), agentName]);

export const tokenOperations = {
  createToken: {
    route: "POST /tokens",
    summary: "Create a token, shown this once",
    input: z.strictObject({
      name: actorName,
      role: z.enum(roles),
      agents: z.array(agentOrAll).min(1).max(1000).optional(),
      reason: optionalReason,
    }),
    answer: token.extend({ token: z.string() }),
    status: 201,
  },
  listTokens: {
    route: "GET /tokens",
    summary: "List tokens, newest first",
    input: z.object({ limit: pageLimit(100, 500), cursor: z.uuid().optional() }),
    answer: pageOf(token),
  },
  revokeToken: {
    route: "POST /tokens/{id}/revoke",
    summary: "Revoke a token",
    input: z.strictObject({ id: z.uuid(), reason: optionalReason }),
    answer: token,
  },
} satisfies Operations;
