import { tokens } from "@/db/schema";
import { type TokenView, tokenOperations } from "@/lib/contract/access/tokens";
import { EVERY_AGENT } from "@/lib/contract/shared/codes";
import { refOf } from "@/lib/domain/shared/actors";
import { hashSecret, newSecret } from "@/lib/services/access/auth/secret";
import { authorise } from "@/lib/services/shared/authorise";
import { runSecretCommand } from "@/lib/services/shared/command";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import { viewToken } from "./read";

/** The answer is the only place where the token itself ever appears. */
export async function createToken(caller: Caller, given: unknown): Promise<TokenView & { token: string }> {
  authorise(caller, "administer");
  const input = parse(tokenOperations.createToken.input, given);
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
