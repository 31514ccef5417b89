import { z } from "zod";
import { listAudit, listAuditChoices, listAuditInput } from "@/lib/services/access/audit/list";
import { verifyAudit, verifyAuditInput } from "@/lib/services/access/audit/verify";
import {
  inviteMember,
  inviteMemberInput,
  listInvitations,
  revokeInvitation,
  revokeInvitationInput,
} from "@/lib/services/access/team/invitations";
import {
  byEmailInput,
  changeRole,
  changeRoleInput,
  listMembers,
  removeMember,
  removeMemberInput,
} from "@/lib/services/access/team/members";
import { createPasswordLink, passwordLinkInput } from "@/lib/services/access/team/password-reset";
import { eraseRun, eraseRunInput } from "@/lib/services/engine/runs/erase";
import { auditEntry, invitation, member, oneTimeLink, verification } from "@/server/api/answers/access";
import { pageOf } from "@/server/api/answers/common";
import { run } from "@/server/api/answers/runs";
import { route } from "@/server/api/shared/route";
import { createRouter } from "@/server/api/shared/router";

export const accessRoutes = createRouter();

route(
  accessRoutes,
  { method: "get", path: "/members", summary: "List the team", input: byEmailInput, answer: pageOf(member) },
  listMembers,
);
route(
  accessRoutes,
  {
    method: "patch",
    path: "/members/{id}",
    summary: "Change a member's role",
    input: changeRoleInput,
    answer: member.extend({ previousRole: member.shape.role }),
  },
  changeRole,
);
route(
  accessRoutes,
  {
    method: "post",
    path: "/members/{id}/remove",
    summary: "Remove a member",
    input: removeMemberInput,
    answer: member,
  },
  removeMember,
);
route(
  accessRoutes,
  {
    method: "get",
    path: "/invitations",
    summary: "List open invitations",
    input: byEmailInput,
    answer: pageOf(invitation),
  },
  listInvitations,
);
route(
  accessRoutes,
  {
    method: "post",
    path: "/invitations",
    summary: "Invite someone, by a link shown this once",
    input: inviteMemberInput,
    status: 201,
    answer: invitation.extend(oneTimeLink.shape),
  },
  inviteMember,
);
route(
  accessRoutes,
  {
    method: "post",
    path: "/invitations/{invitationId}/revoke",
    summary: "Revoke an invitation",
    input: revokeInvitationInput,
    answer: invitation,
  },
  revokeInvitation,
);
route(
  accessRoutes,
  {
    method: "post",
    path: "/password-links",
    summary: "Create a link that sets a member's password, shown this once",
    input: passwordLinkInput,
    status: 201,
    answer: oneTimeLink,
  },
  createPasswordLink,
);

route(
  accessRoutes,
  {
    method: "post",
    path: "/runs/{runId}/erase",
    summary: "Erase a finished run's payloads",
    input: eraseRunInput,
    answer: run,
  },
  eraseRun,
);

route(
  accessRoutes,
  {
    method: "get",
    path: "/audit",
    summary: "List the audit trail, newest first",
    input: listAuditInput,
    answer: pageOf(auditEntry),
  },
  listAudit,
);
route(
  accessRoutes,
  {
    method: "get",
    path: "/audit/verify",
    summary: "Check the audit trail's chain",
    input: verifyAuditInput,
    answer: verification,
  },
  verifyAudit,
);
route(
  accessRoutes,
  {
    method: "get",
    path: "/dashboard/audit-choices",
    summary: "For the dashboard, and may change: the trail's actions and actors",
    input: z.object({}),
  },
  listAuditChoices,
);
