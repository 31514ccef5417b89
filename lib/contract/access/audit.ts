import { z } from "zod";
import { actor, count, pageOf, time } from "@/lib/contract/shared/answers";
import { storedAuditEntry } from "@/lib/contract/shared/audit";
import { exportTimeZone, instant, nothing, numberInUrl, pageLimit, text } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";

const auditEntry = storedAuditEntry
  .extend({
    kind: z.string().describe("`pause`, `resume` or `kill` for every command that does so. Otherwise the action."),
    title: z.string().describe("What was done, in words."),
    subject: z.string().nullable().describe("What it was done to, in words, such as a hold's scope."),
    path: z.string().nullable().describe("The dashboard's page about the subject."),
    agents: z.array(z.string()).describe("The agents that it concerned, as far as they are still known."),
    actorEmail: z.string().nullable().describe("Null unless the actor is or was a member."),
    laterReason: z
      .object({ text: z.string(), by: actor, at: time, number: count })
      .nullable()
      .describe("For a pause: the latest reason that its hold was given afterwards, and the entry that gave it."),
  })
  .meta({
    id: "AuditEntry",
    description: "The fields from `kind` on are looked up when it is read, and are not hashed.",
  });
export type AuditEntry = z.infer<typeof auditEntry>;

const auditFilters = z.object({
  q: text(200).trim().optional().describe("Words that must all be in the entry, as the Audit page shows it."),
  kind: text(100).trim().optional(),
  action: text(100).optional(),
  actor: text(254).trim().optional().describe("The id of a member or a token, or a member's email address."),
  about: text(100).trim().toLowerCase().optional().describe("An id, or at least its first 8 characters."),
  from: instant.optional(),
  before: instant.optional(),
});
export type AuditFilters = z.output<typeof auditFilters>;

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

const auditChoices = z.object({
  kinds: z.array(z.string()),
  actors: z.array(actor.extend({ email: z.string().nullable() })),
});
export type AuditChoices = z.infer<typeof auditChoices>;

export const auditOperations = {
  listAudit: {
    route: "GET /audit",
    summary: "List the audit trail, newest first",
    input: auditFilters.extend({ limit: pageLimit(50, 500), cursor: numberInUrl.int().min(1).optional() }),
    answer: pageOf(auditEntry),
  },
  exportAudit: {
    route: "GET /audit.csv",
    summary: "Export the audit trail",
    input: auditFilters.extend({ timeZone: exportTimeZone }),
    answer: z.string(),
    contentType: "text/csv",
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
    summary: "List the kinds and actors that the audit trail's filters offer",
    input: nothing,
    answer: auditChoices,
    internal: true,
  },
} satisfies Operations;
