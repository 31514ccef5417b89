import { z } from "zod";
import type { Invitation, Member, OneTimeLink } from "@/lib/domain/access/team";
import { memberRoles, roles } from "@/lib/domain/shared/actors";
import type { AuditEntry, Verification } from "@/lib/domain/shared/audit";
import { actor, count, describes, time, uuid } from "./common";

const role = z.enum(memberRoles);

export const member = describes<Member>()(
  z
    .object({
      id: z.string(),
      name: z.string(),
      email: z.string(),
      role,
      signsInBy: z.array(z.enum(["password", "sso"])),
      joinedAt: time,
    })
    .meta({ id: "Member" }),
);

export const invitation = describes<Invitation>()(
  z.object({ id: uuid, email: z.string(), role, createdBy: actor, expiresAt: time }).meta({ id: "Invitation" }),
);

export const oneTimeLink = describes<OneTimeLink>()(z.object({ email: z.string(), url: z.string(), expiresAt: time }));

export const auditEntry = describes<AuditEntry>()(
  z
    .object({
      number: count,
      at: time,
      actor: actor.extend({ role: z.enum(roles) }),
      action: z.string(),
      reason: z.string().nullable(),
      details: z.record(z.string(), z.unknown()),
      omitted: z.array(z.string()),
      hash: z.string(),
    })
    .meta({ id: "AuditEntry" }),
);

export const verification = describes<Verification>()(
  z.object({
    intact: z.boolean(),
    head: z.string().nullable(),
    entries: count,
    fault: z
      .object({ number: z.int(), kind: z.enum(["altered", "removed", "reordered", "rewritten"]), message: z.string() })
      .nullable(),
  }),
);
