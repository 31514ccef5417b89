import { z } from "zod";
import { actor, count, pageOf } from "@/lib/contract/shared/answers";
import { auditEntry } from "@/lib/contract/shared/audit";
import { instant, nothing, numberInUrl, pageLimit, text } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";

const chainFault = z.object({
  number: z.int().describe("The first entry that is not as it was written."),
  kind: z.enum(["altered", "removed", "reordered", "rewritten"]),
  message: z.string(),
});
export type ChainFault = z.infer<typeof chainFault>;

const verification = z.object({
  intact: z.boolean(),
  head: z.string().nullable().describe("The newest entry, as `NUMBER:HASH`. Null if the trail is empty or broken."),
  entries: count,
  fault: chainFault.nullable(),
});
export type Verification = z.infer<typeof verification>;

const auditChoices = z.object({ actions: z.array(z.string()), actors: z.array(actor) });
export type AuditChoices = z.infer<typeof auditChoices>;

export const auditOperations = {
  listAudit: {
    route: "GET /audit",
    summary: "List the audit trail, newest first",
    input: z.object({
      action: text(100).optional(),
      actor: text(100).optional(),
      about: text(100).trim().toLowerCase().optional(),
      before: instant.optional(),
      limit: pageLimit(50, 500),
      cursor: numberInUrl.int().min(1).optional(),
    }),
    answer: pageOf(auditEntry),
  },
  verifyAudit: {
    route: "GET /audit/verify",
    summary: "Check the audit trail's chain",
    input: z.object({
      anchor: z
        .string()
        .regex(/^[1-9]\d{0,14}:[0-9a-f]{64}$/, "must be a head that an earlier check gave, as NUMBER:HASH")
        .optional(),
    }),
    answer: verification,
  },
  listAuditChoices: {
    route: "GET /dashboard/audit-choices",
    summary: "List the actions and actors that the audit trail's filters offer",
    input: nothing,
    answer: auditChoices,
    internal: true,
  },
} satisfies Operations;
