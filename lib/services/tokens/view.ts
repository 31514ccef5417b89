import { z } from "zod";
import type { tokens } from "@/db/schema";
import { roles } from "@/lib/domain/access";

const actor = z.object({ kind: z.enum(["user", "token", "system"]), id: z.string(), name: z.string() });

export const tokenView = z.object({
  id: z.uuid(),
  name: z.string(),
  role: z.enum(roles),
  agents: z.array(z.string()).nullable(),
  createdAt: z.iso.datetime(),
  createdBy: actor,
  revokedAt: z.iso.datetime().nullable(),
  revokedBy: actor.nullable(),
});

export type TokenView = z.infer<typeof tokenView>;

export function viewToken(row: typeof tokens.$inferSelect): TokenView {
  return {
    id: row.id,
    name: row.name,
    role: row.role,
    agents: row.agents,
    createdAt: row.createdAt.toISOString(),
    createdBy: row.createdBy,
    revokedAt: row.revokedAt?.toISOString() ?? null,
    revokedBy: row.revokedBy,
  };
}
