import { z } from "zod";
import { tokens } from "@/db/schema";
import { EVERY_AGENT, refOf, roles } from "@/lib/domain/shared/actors";
import { hashSecret, newSecret } from "@/lib/services/access/auth/secret";
import { authorise } from "@/lib/services/shared/authorise";
import { runSecretCommand } from "@/lib/services/shared/command";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { actorName, agentName, optionalReason } from "@/lib/services/shared/fields";
import { parse } from "@/lib/services/shared/parse";
import { type TokenView, viewToken } from "./read";

const agentOrAll = z.union([z.literal(EVERY_AGENT), agentName]);

export const createTokenInput = z.strictObject({
  name: actorName,
  role: z.enum(roles),
  agents: z.array(agentOrAll).min(1).max(1000).optional(),
  reason: optionalReason,
});

/** The answer is the only place where the token itself ever appears. */
export async function createToken(caller: Caller, given: unknown): Promise<TokenView & { token: string }> {
  authorise(caller, "administer");
  const input = parse(createTokenInput, given);
  if ((input.role === "worker") !== (input.agents !== undefined)) {
    throw new ServiceError(
      "invalid_input",
      input.agents
        ? "agents: only a worker's token has them"
        : `agents: a worker's token must list the agents that it works for, or "${EVERY_AGENT}" for all`,
    );
  }
  const token = `pp_${newSecret()}`;
  const view = await runSecretCommand(caller, { name: "createToken", input }, async (tx) => {
    const [row] = await tx
      .insert(tokens)
      .values({ ...input, secretHash: hashSecret(token), createdBy: refOf(caller.actor) })
      .returning();
    if (!row) throw new Error("The token was not stored");
    return viewToken(row);
  });
  return { ...view, token };
}
