import { z } from "zod";
import { ServiceError } from "@/lib/services/shared/errors";
import { agentName, ids, labels, time } from "@/lib/services/shared/fields";
import type { Scope } from "@/sdk/src/protocol";

export const scope = z
  .strictObject({
    runIds: ids.optional(),
    agent: agentName.optional(),
    labels: labels.refine((given) => Object.keys(given).length > 0, "must name at least one label").optional(),
    all: z.literal(true).optional(),
  })
  .transform((given, context): Scope => {
    const { runIds, agent, labels, all } = given;
    const scopes = [runIds && { runIds }, agent && { agent }, labels && { labels }, all && { all }].filter(
      (one) => typeof one === "object",
    );
    if (scopes[0] && scopes.length === 1) return scopes[0];
    context.addIssue("must have exactly one of runIds, agent, labels and all");
    return z.NEVER;
  });

export const endsAt = time.nullish();

export function requireFuture(time: number | null | undefined, now: number): void {
  if (typeof time === "number" && time <= now) throw new ServiceError("invalid_input", "endsAt: must be in the future");
}
